import { useQuery } from "@tanstack/react-query";
import { MessageSquare } from "lucide-react";
import { useState } from "react";
import { api, body, exactBody } from "../api/client";
import { preview, type Run, type Step, type Table } from "../api/runs";
import { useAsk } from "../conversation/useAsk";
import { Button } from "../design/Button";
import { Dialog } from "../design/Dialog";
import { Options, SelectField } from "../design/Field";
import { Notice } from "../design/Notice";
import { Loaded } from "../design/States";
import { useAction } from "../design/useAction";
import { Outcome } from "../run/Outcome";
import { useSession } from "../session/session";
import type { MetricQuery } from "./definitions";
import { grainOf, periodFrom, periodName, withValues } from "./periods";
import "./metrics.css";

/** A metric's chart shows a change if it runs along periods, or compares one period with another. */
export function showsChange({ kind, query }: Step) {
  return kind === "metrics" && query && Boolean(grainOf(query) || query.compare);
}

function explain(source: string, query: MetricQuery, conversation?: string) {
  return exactBody<Run>(
    api.POST("/v1/sources/{name}/explanations", {
      params: { path: { name: source }, query: { wait: conversation ? 0 : 1, ...preview } },
      body: { query, conversation },
      parseAs: "text",
    }),
  );
}

function Discuss({ source, query }: { source: string; query: MetricQuery }) {
  const { inConversation } = useAsk();
  const discuss = useAction({ mutationFn: () => inConversation((id) => explain(source, query, id)) });
  return (
    <div className="row end">
      <Button icon={MessageSquare} busy={discuss.isPending} onClick={() => discuss.mutate()}>
        Ask about it
      </Button>
    </div>
  );
}

function Report({ source, query }: { source: string; query: MetricQuery }) {
  const { canRun } = useSession();
  const started = useQuery({
    queryKey: ["explanation", source, query],
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
    retry: false,
    queryFn: () => explain(source, query),
  });
  return (
    <>
      <Loaded query={started}>{(run) => <Outcome key={run.id} started={run} />}</Loaded>
      {canRun && started.data && <Discuss source={source} query={query} />}
    </>
  );
}

/** The periods of a table, latest first. Where each has one row, each has its change from the one before. */
function periodsOf({ columns, rows }: Table, grain: string, metric: string) {
  const [when = 0, amount = 0] = [grain, metric].map((name) => columns.findIndex((column) => column.name === name));
  const dated = rows.filter((row) => typeof row[when] === "string");
  const starts = [...new Set(dated.map((row) => String(row[when])))];
  return starts.map((from, index) => {
    const [now, before] = [dated[index], dated[index + 1]];
    const follows = starts.length === dated.length && before && periodFrom(String(before[when]), grain).until === from;
    return { from, change: follows ? Number(now?.[amount]) - Number(before[amount]) : 0 };
  });
}

interface ExplanationProps {
  run: Run;
  step: Step;
  /** The x of the point that was clicked. Unless it is a period, the one with the largest change is explained. */
  clicked?: unknown;
  onClose: () => void;
}

/** Finds where the change in one period of a metric's chart lies. */
export function Explanation({ run, step, clicked, onClose }: ExplanationProps) {
  const charted = withValues(step.query ?? { metrics: [] }, run.params);
  const { metrics, where, compare, from, until, during } = charted;
  const grain = grainOf(charted);
  const source = step.source || run.source;
  const [metric = "", setMetric] = useState(metrics[0]);
  const [chosen, setChosen] = useState<string>();
  const table = useQuery({
    queryKey: ["periods", step.id],
    enabled: Boolean(grain),
    staleTime: Number.POSITIVE_INFINITY,
    async queryFn() {
      const params = { path: { id: run.id, name: step.id }, query: { sort: grain, descending: true, limit: 1000 } };
      return (await body(api.GET("/v1/runs/{id}/steps/{name}/result", { params }))) as Table;
    },
  });
  const periods = grain && table.data ? periodsOf(table.data, grain, metric) : [];
  const [largest] = periods.toSorted((a, b) => Math.abs(b.change) - Math.abs(a.change));
  const start = chosen ?? (periods.find((period) => Date.parse(period.from) === Number(clicked)) ?? largest)?.from;
  const report = (period: Partial<MetricQuery>) => (
    <Report source={source} query={{ metrics: [metric], where, compare, ...period }} />
  );
  return (
    <Dialog title="Explain this change" wide onClose={onClose}>
      <div className="explorer-choices">
        {metrics.length > 1 && (
          <SelectField label="Metric" value={metric} onChange={({ target }) => setMetric(target.value)}>
            <Options values={metrics} />
          </SelectField>
        )}
        {grain && start && (
          <SelectField label="Period" value={start} onChange={({ target }) => setChosen(target.value)}>
            {periods.map((period) => (
              <option key={period.from} value={period.from}>
                {periodName(period.from, grain, run.locale || "en-US")}
              </option>
            ))}
          </SelectField>
        )}
      </div>
      {grain ? (
        <Loaded query={table}>
          {() => (start ? report(periodFrom(start, grain)) : <Notice>The chart has no period to explain.</Notice>)}
        </Loaded>
      ) : (
        report({ from, until, during })
      )}
    </Dialog>
  );
}
