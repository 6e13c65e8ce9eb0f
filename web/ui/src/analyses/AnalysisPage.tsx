import { useQuery } from "@tanstack/react-query";
import { MessageSquare, Pencil, WandSparkles } from "lucide-react";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";
import type { RunAnswerProps } from "../answer/RunAnswer";
import { api, body, byName, exactBody, refresh } from "../api/client";
import { preview, type Run, useFollowed } from "../api/runs";
import { Code } from "../code/Code";
import { useAsk } from "../conversation/useAsk";
import { Button } from "../design/Button";
import { Confirm } from "../design/Confirm";
import { CopyField } from "../design/CopyButton";
import { Options } from "../design/Field";
import { Notice } from "../design/Notice";
import { Opener } from "../design/Opener";
import { Loaded } from "../design/States";
import { useAction } from "../design/useAction";
import { AddToReport } from "../reports/AddToReport";
import { ExportRun } from "../reports/ExportMenu";
import { RunView } from "../run/RunView";
import { ScheduleButton } from "../schedules/ScheduleButton";
import { useSession } from "../session/session";
import { NotFound } from "../shell/Fallbacks";
import { Page, Section } from "../shell/Page";
import { Dependents } from "../sources/Dependents";
import { formatMoment, plural } from "../values/format";
import { type Analysis, analysisPath, titleOf, useAnalyses } from "./analyses";
import { EditAnalysis } from "./EditAnalysis";
import { keepChart } from "./keepChart";
import { ParameterForm, type Values } from "./ParameterForm";
import { isRequired } from "./parameters";
import { RewordAnalysis } from "./RewordAnalysis";
import "./analyses.css";

/** The short wait lets a quick analysis arrive whole, in one request. */
function start(name: string, params: Values) {
  const address = { path: { name }, query: { wait: 0.5, ...preview } };
  return exactBody<Run>(api.POST("/v1/analyses/{name}/runs", { params: address, body: { params }, parseAs: "text" }));
}

function Rerun({ started, analysis, values }: { started: Run; analysis: Analysis; values: Values }) {
  const { model, canRun } = useSession();
  const run = useFollowed(started);
  const reword = model.available && (
    <Opener label="Reword with conditions" icon={WandSparkles}>
      {(close) => <RewordAnalysis name={analysis.name} values={values} onClose={close} />}
    </Opener>
  );
  const owners: Partial<RunAnswerProps> = {
    keeper: { label: "Save the chart", keep: (edit) => keepChart(analysis, edit) },
    remedies: { STALE_WORDING: reword },
  };
  return (
    <>
      <RunView run={run} {...(analysis.can_change && owners)} />
      {run.status === "succeeded" && (
        <div className="run-actions">
          {canRun && <AddToReport analysis={async () => analysis.name} />}
          <ExportRun id={run.id} />
        </div>
      )}
    </>
  );
}

function Integration({ analysis: { name, max_age_seconds: maxAge }, values }: { analysis: Analysis; values: Values }) {
  const freshness = maxAge
    ? `A result is served again for ${plural(maxAge, "second")}.`
    : "Each request runs it again.";
  const [format, setFormat] = useState("csv");
  const address = `${location.origin}/v1${analysisPath(name)}/result?${new URLSearchParams({ format, ...values })}`;
  const picker = (
    <select
      className="input compact"
      aria-label="Format"
      value={format}
      onChange={(event) => setFormat(event.target.value)}
    >
      <Options values={["csv", "json", "xlsx", "parquet", "arrow", "vega-lite", "png", "svg", "pdf", "html"]} />
    </select>
  );
  return (
    <Section title="Read it from another tool" hint={`${freshness} A viewer's API key is enough.`} action={picker}>
      <CopyField label="Address" text={address} />
      <Code language="shell" code={`curl -H "Authorization: Bearer $QUERN_KEY" "${address}"`} />
    </Section>
  );
}

function Manage({ analysis, values }: { analysis: Analysis; values?: Values }) {
  const navigate = useNavigate();
  const asker = useAsk();
  const [editing, setEditing] = useState(false);
  const discuss = useAction({ mutationFn: () => asker.runAnalysis(analysis.name, values) });
  async function remove() {
    await api.DELETE("/v1/analyses/{name}", byName(analysis.name));
    await navigate("/analyses");
    await refresh("analyses");
  }
  return (
    <>
      <Button
        variant="quiet"
        icon={MessageSquare}
        busy={discuss.isPending}
        disabled={!values}
        onClick={() => discuss.mutate()}
      >
        <span className="wide-only">Ask about it</span>
      </Button>
      <ScheduleButton subject={{ analysis: analysis.name, params: values }} />
      {analysis.can_change && (
        <>
          <Button variant="quiet" icon={Pencil} onClick={() => setEditing(true)}>
            <span className="wide-only">Edit</span>
          </Button>
          <Confirm
            verb="Delete"
            what={analysis.name}
            onConfirm={remove}
            dependents={
              <Dependents
                of={["analysis", analysis.name]}
                read={() => body(api.GET("/v1/analyses/{name}/dependents", byName(analysis.name)))}
              />
            }
          >
            Tools that read its address will get a 404.
          </Confirm>
        </>
      )}
      {editing && <EditAnalysis name={analysis.name} onClose={() => setEditing(false)} />}
    </>
  );
}

function Opened({ analysis }: { analysis: Analysis }) {
  const { name, parameters } = analysis;
  const { canRun } = useSession();
  const [asked, setAsked] = useState<{ values: Values; at: number; version: string }>();
  const [openedAt] = useState(Date.now);
  const version = analysis.updated_at;
  const withDefaults = parameters.some(isRequired) ? undefined : { values: {}, at: openedAt, version };
  // Values that were given to an earlier version may not fit this one.
  const request = asked?.version === version ? asked : withDefaults;
  const run = useQuery({
    queryKey: ["analysis-run", name, request],
    enabled: Boolean(request),
    staleTime: Number.POSITIVE_INFINITY,
    retry: false,
    queryFn: () => start(name, request?.values ?? {}),
  });
  return (
    <Page title={titleOf(analysis)} actions={canRun && <Manage analysis={analysis} values={request?.values} />}>
      <div className="stack">
        <ParameterForm
          key={version}
          parameters={parameters}
          busy={run.isFetching}
          onRun={(values) => setAsked({ values, at: Date.now(), version })}
        >
          <h2 className="question">{analysis.question || titleOf(analysis)}</h2>
          <p className="muted small">
            {[analysis.source, ...analysis.files.map(({ path }) => path), `saved ${formatMoment(analysis.updated_at)}`]
              .filter(Boolean)
              .join(" · ")}
          </p>
        </ParameterForm>
        {request ? (
          <Loaded query={run}>
            {(started) => <Rerun key={started.id} started={started} analysis={analysis} values={request.values} />}
          </Loaded>
        ) : (
          <Notice>Give each parameter a value, then run it.</Notice>
        )}
      </div>
      <Integration analysis={analysis} values={request?.values ?? {}} />
    </Page>
  );
}

export function AnalysisPage() {
  const { name = "" } = useParams();
  const analyses = useAnalyses();
  const analysis = analyses.data?.find((candidate) => candidate.name === name);
  if (analysis) return <Opened key={name} analysis={analysis} />;
  if (analyses.data && !analyses.isFetching) return <NotFound what="analysis" />;
  return (
    <Page title={name}>
      <Loaded query={analyses}>{() => null}</Loaded>
    </Page>
  );
}
