import { Database, Pencil, Plus, Sigma, Sparkles } from "lucide-react";
import { Link, useNavigate, useParams } from "react-router";
import { useSources } from "../api/sources";
import { rememberSource, usualSource } from "../conversation/useAsk";
import { Options } from "../design/Field";
import { Badge } from "../design/Notice";
import { Opener } from "../design/Opener";
import { Records } from "../design/Records";
import { Empty, Loaded } from "../design/States";
import { useSession } from "../session/session";
import { NotFound } from "../shell/Fallbacks";
import { Page, Section } from "../shell/Page";
import { columnTitle } from "../values/format";
import { DimensionForm, MetricForm } from "./DefinitionForms";
import { Drafts } from "./Drafts";
import { type Dimension, isCompiled, type Metric, metricsPath, useKnowledge } from "./definitions";
import { ImportDefinitions } from "./ImportDefinitions";
import { RemoveDefinition } from "./RemoveDefinition";
import "./metrics.css";

function Metrics({ source, metrics }: { source: string; metrics: Metric[] }) {
  if (metrics.length === 0) {
    return (
      <Empty icon={Sigma} title="No metrics yet">
        Define revenue once, and every answer, saved analysis and report computes it the same way. Plain questions about
        it then need no model. An admin can write one, accept suggestions, or import a dbt project.
      </Empty>
    );
  }
  return (
    <ul className="tiles">
      {metrics.map((metric) => (
        <li key={metric.name}>
          <Link className="card tile" to={metricsPath(source, metric.name)}>
            <span className="row">
              <strong className="clip">{columnTitle(metric.name)}</strong>
              {metric.window && <Badge>{metric.window === "all" ? "Running total" : metric.window}</Badge>}
              {metric.balance && <Badge>Balance</Badge>}
              {metric.hidden && <Badge>Only for formulas</Badge>}
            </span>
            <code className="muted clip">{metric.formula || `${metric.sql} of ${metric.table}`}</code>
            {metric.description && <span className="muted small">{metric.description}</span>}
          </Link>
        </li>
      ))}
    </ul>
  );
}

function Dimensions({ source, dimensions }: { source: string; dimensions: Dimension[] }) {
  const { isAdmin } = useSession();
  const actions = (dimension: Dimension) => (
    <>
      <Opener label={`Edit ${dimension.name}`} icon={Pencil} iconOnly>
        {(close) => <DimensionForm source={source} stored={dimension} onClose={close} />}
      </Opener>
      <RemoveDefinition source={source} kind="dimension" name={dimension.name} />
    </>
  );
  return (
    <Records
      label="Dimensions"
      items={dimensions}
      keyOf={({ name }) => name}
      empty="None yet."
      columns={[
        { title: "Name", cell: ({ name, description }) => <strong title={description}>{name}</strong> },
        { title: "Is", cell: ({ sql }) => <code>{sql}</code> },
        { title: "Also called", cell: ({ synonyms }) => synonyms?.join(", ") },
        ...(isAdmin ? [{ title: "Actions", untitled: true, cell: actions }] : []),
      ]}
    />
  );
}

function Definitions({ source }: { source: string }) {
  const { isAdmin } = useSession();
  const newDimension = isAdmin && (
    <Opener label="New dimension" icon={Plus}>
      {(close) => <DimensionForm source={source} onClose={close} />}
    </Opener>
  );
  return (
    <Loaded query={useKnowledge(source)}>
      {({ metrics = [], dimensions = [] }) => (
        <>
          <div className="stack">
            <div className="row wrap">
              <p className="notice-text muted">The one agreed way to compute each figure of {source}.</p>
              {isAdmin && (
                <>
                  <ImportDefinitions source={source} />
                  <Opener label="Suggest" icon={Sparkles}>
                    {(close) => <Drafts source={source} onClose={close} />}
                  </Opener>
                  <Opener label="New metric" icon={Plus} variant="primary">
                    {(close) => <MetricForm source={source} onClose={close} />}
                  </Opener>
                </>
              )}
            </div>
            <Metrics source={source} metrics={metrics.filter(isCompiled)} />
          </div>
          <Section title="Dimensions" hint="What metrics are grouped and filtered by." action={newDimension}>
            <Dimensions source={source} dimensions={dimensions} />
          </Section>
        </>
      )}
    </Loaded>
  );
}

export function MetricsPage() {
  const navigate = useNavigate();
  const { source: named } = useParams();
  const sources = useSources();
  const all = sources.data ?? [];
  const source = named ? all.find(({ name }) => name === named) : usualSource(all);
  if (named && sources.data && !source) return <NotFound what="source" />;
  const picker = all.length > 1 && (
    <select
      className="input compact"
      aria-label="Source"
      value={source?.name}
      onChange={({ target }) => {
        rememberSource(target.value);
        void navigate(metricsPath(target.value));
      }}
    >
      <Options values={all.map(({ name }) => name)} />
    </select>
  );
  return (
    <Page title="Metrics" actions={picker}>
      <Loaded query={sources}>
        {() =>
          source ? (
            <Definitions key={source.name} source={source.name} />
          ) : (
            <Empty icon={Database} title="No data yet">
              Metrics are defined on a <Link to="/sources">source</Link>.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
