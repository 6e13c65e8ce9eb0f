import { ArrowLeft, Pencil } from "lucide-react";
import { Link, useParams } from "react-router";
import { Opener } from "../design/Opener";
import { Loaded } from "../design/States";
import { ScheduleButton } from "../schedules/ScheduleButton";
import { useSession } from "../session/session";
import { NotFound } from "../shell/Fallbacks";
import { Page, Section } from "../shell/Page";
import { columnTitle } from "../values/format";
import { Definition } from "./Definition";
import { MetricForm } from "./DefinitionForms";
import { isCompiled, metricsPath, useKnowledge } from "./definitions";
import { Explorer } from "./Explorer";
import { DefinitionDependents, RemoveDefinition } from "./RemoveDefinition";

export function MetricPage() {
  const { source = "", metric: name = "" } = useParams();
  const { isAdmin, canRun } = useSession();
  const knowledge = useKnowledge(source);
  const metric = knowledge.data?.metrics?.find((each) => each.name === name && isCompiled(each));
  if (knowledge.data && !knowledge.isFetching && !metric) return <NotFound what="metric" />;
  const actions = (
    <>
      <Link className="button quiet" to={metricsPath(source)}>
        <ArrowLeft aria-hidden /> <span className="wide-only">All metrics</span>
      </Link>
      {metric && <ScheduleButton subject={{ unusual: { source, metric: name } }} />}
      {isAdmin && metric && (
        <>
          <Opener label="Edit" icon={Pencil} variant="quiet">
            {(close) => <MetricForm source={source} stored={metric} onClose={close} />}
          </Opener>
          <RemoveDefinition source={source} kind="metric" name={name} />
        </>
      )}
    </>
  );
  return (
    <Page title={columnTitle(name)} actions={actions}>
      <Loaded query={knowledge}>
        {(known) =>
          metric && (
            <>
              <Explorer key={name} source={source} metric={metric} knowledge={known} />
              <div className="bench">
                <Section title="Definition" hint={metric.description}>
                  <Definition of={metric} />
                  {metric.synonyms && <p className="muted small">Also called {metric.synonyms.join(", ")}.</p>}
                </Section>
                {canRun && (
                  <Section title="Used by" hint="These follow a change to the definition.">
                    <DefinitionDependents source={source} kind="metric" name={name} />
                  </Section>
                )}
              </div>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
