import { useMutation, useQuery } from "@tanstack/react-query";
import { MessageSquare, Pencil, Play } from "lucide-react";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";
import { api, byName, exactBody, refresh } from "../api/client";
import { isActive, type Run } from "../api/runs";
import { Code } from "../code/Code";
import { useAsk } from "../conversation/useAsk";
import { Button } from "../design/Button";
import { Confirm } from "../design/Confirm";
import { CopyField } from "../design/CopyButton";
import { valuesOf } from "../design/Dialog";
import { Options, SelectField, TextField } from "../design/Field";
import { Notice } from "../design/Notice";
import { Loaded } from "../design/States";
import { RunView } from "../run/RunView";
import { useSession } from "../session/session";
import { NotFound } from "../shell/Fallbacks";
import { Page, Section } from "../shell/Page";
import { formatMoment } from "../values/format";
import { type Analysis, analysisPath, type Parameter, titleOf, useAnalyses } from "./analyses";
import { EditAnalysis } from "./EditAnalysis";
import "./analyses.css";

/** Parameters' values as text, which the server reads by their declared types. */
type Values = Record<string, string>;

const inputs: Record<string, { type: string; step?: string }> = {
  integer: { type: "number" },
  number: { type: "number", step: "any" },
  date: { type: "date" },
};

function ParameterField({ parameter }: { parameter: Parameter }) {
  const field = { label: parameter.name, name: parameter.name, defaultValue: String(parameter.default ?? "") };
  if (parameter.type !== "boolean")
    return <TextField {...field} {...inputs[parameter.type]} required={parameter.type !== "text"} />;
  return (
    <SelectField {...field}>
      <Options values={["true", "false"]} />
    </SelectField>
  );
}

async function runToEnd(name: string, values: Values, signal: AbortSignal) {
  const options = { parseAs: "text", signal } as const;
  const query = { wait: 25 };
  let run = await exactBody<Run>(
    api.POST("/v1/analyses/{name}/runs", { ...options, params: { path: { name }, query }, body: { params: values } }),
  );
  while (isActive(run)) {
    run = await exactBody<Run>(api.GET("/v1/runs/{id}", { ...options, params: { path: { id: run.id }, query } }));
  }
  return run;
}

function Integration({ name, values }: { name: string; values: Values }) {
  const [format, setFormat] = useState("csv");
  const address = `${location.origin}/v1${analysisPath(name)}/result?${new URLSearchParams({ format, ...values })}`;
  const picker = (
    <select
      className="input compact"
      aria-label="Format"
      value={format}
      onChange={(event) => setFormat(event.target.value)}
    >
      <Options values={["csv", "json", "xlsx", "parquet", "arrow", "vega-lite"]} />
    </select>
  );
  return (
    <Section
      title="Read it from another tool"
      hint="Each request runs it again. A viewer's API key is enough."
      action={picker}
    >
      <CopyField label="Address" text={address} />
      <Code language="shell" code={`curl -H "Authorization: Bearer $QUERN_KEY" "${address}"`} />
    </Section>
  );
}

function Manage({ analysis, values }: { analysis: Analysis; values?: Values }) {
  const navigate = useNavigate();
  const asker = useAsk();
  const [editing, setEditing] = useState(false);
  const discuss = useMutation({ mutationFn: () => asker.runAnalysis(analysis.name, values) });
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
      <Button variant="quiet" icon={Pencil} onClick={() => setEditing(true)}>
        <span className="wide-only">Edit</span>
      </Button>
      <Confirm verb="Delete" what={analysis.name} onConfirm={remove}>
        Tools that read its address will get a 404.
      </Confirm>
      {editing && <EditAnalysis analysis={analysis} onClose={() => setEditing(false)} />}
    </>
  );
}

function Opened({ analysis }: { analysis: Analysis }) {
  const { name, parameters } = analysis;
  const { canRun } = useSession();
  const hasDefaults = parameters.every((parameter) => (parameter.default ?? null) !== null);
  const [request, setRequest] = useState<{ values: Values; at: number } | undefined>(() =>
    hasDefaults ? { values: {}, at: Date.now() } : undefined,
  );
  const run = useQuery({
    queryKey: ["analysis-run", name, request],
    enabled: Boolean(request),
    staleTime: Number.POSITIVE_INFINITY,
    retry: false,
    queryFn: ({ signal }) => runToEnd(name, request?.values ?? {}, signal),
  });
  return (
    <Page title={titleOf(analysis)} actions={canRun && <Manage analysis={analysis} values={request?.values} />}>
      <div className="stack">
        <form
          className="parameters"
          onSubmit={(event) => {
            event.preventDefault();
            const value = valuesOf(event.currentTarget);
            setRequest({ values: Object.fromEntries(parameters.map((p) => [p.name, value(p.name)])), at: Date.now() });
          }}
        >
          <div className="grow">
            <h2 className="question">{analysis.question || titleOf(analysis)}</h2>
            <p className="muted small">
              {[analysis.source, `saved ${formatMoment(analysis.updated_at)}`].filter(Boolean).join(" · ")}
            </p>
          </div>
          {parameters.map((parameter) => (
            <ParameterField key={parameter.name} parameter={parameter} />
          ))}
          <Button type="submit" icon={Play} busy={run.isFetching}>
            Run
          </Button>
        </form>
        {request ? (
          <Loaded query={run}>{(ended) => <RunView key={ended.id} run={ended} />}</Loaded>
        ) : (
          <Notice>Give each parameter a value, then run it.</Notice>
        )}
      </div>
      <Integration name={name} values={request?.values ?? {}} />
    </Page>
  );
}

export function AnalysisPage() {
  const { name = "" } = useParams();
  const analyses = useAnalyses();
  const analysis = analyses.data?.find((candidate) => candidate.name === name);
  if (analysis) return <Opened key={name + analysis.updated_at} analysis={analysis} />;
  if (analyses.data && !analyses.isFetching) return <NotFound what="analysis" />;
  return (
    <Page title={name}>
      <Loaded query={analyses}>{() => null}</Loaded>
    </Page>
  );
}
