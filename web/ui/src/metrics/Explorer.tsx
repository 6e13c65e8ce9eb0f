import { useQuery } from "@tanstack/react-query";
import { useSearchParams } from "react-router";
import { api, byName, exactBody } from "../api/client";
import { preview, type Run, type Table } from "../api/runs";
import { SelectField } from "../design/Field";
import { Loaded } from "../design/States";
import type { Knowledge } from "../knowledge/knowledge";
import { Outcome } from "../run/Outcome";
import { useSession } from "../session/session";
import { Grid } from "../table/Grid";
import { humanize } from "../values/format";
import type { Metric, MetricQuery } from "./definitions";

/** Whether its rows have a time. A formula's do if those of all its parts have. */
function isDated(metric: Metric, all: Metric[], depth = 0): boolean {
  if (!metric.formula) return Boolean(metric.time);
  const words: string[] = metric.formula.toLowerCase().match(/\w+/g) ?? [];
  const parts = all.filter(({ name }) => words.includes(name.toLowerCase()));
  return depth < all.length && parts.every((part) => isDated(part, all, depth + 1));
}

interface ViewProps {
  source: string;
  query: MetricQuery;
}

function Charted({ source, query, format }: ViewProps & { format?: string }) {
  const name = query.metrics[0] ?? "";
  const plan = { steps: [{ name, kind: "metrics", query }], chart: { step: name, format } };
  const started = useQuery({
    queryKey: ["metric-run", source, query],
    staleTime: 60_000,
    refetchOnWindowFocus: false,
    retry: false,
    queryFn: () =>
      exactBody<Run>(
        api.POST("/v1/runs", { params: { query: { wait: 1, ...preview } }, body: { source, plan }, parseAs: "text" }),
      ),
  });
  return <Loaded query={started}>{(run) => <Outcome key={run.id} started={run} />}</Loaded>;
}

/** A viewer may not run a plan, and so gets the table alone. */
function Tabulated({ source, query, locale }: ViewProps & { locale: string }) {
  const table = useQuery({
    queryKey: ["metric-run", "table", source, query],
    staleTime: 60_000,
    queryFn: () =>
      exactBody<Table>(
        api.POST("/v1/sources/{name}/metrics", { ...byName(source), body: { ...query, limit: 500 }, parseAs: "text" }),
      ),
  });
  return (
    <Loaded query={table}>
      {({ columns, rows }) => (
        <div className="card preview-rows">
          <Grid label={`Table ${query.metrics[0]}`} columns={columns} rows={rows} locale={locale} rounded />
        </div>
      )}
    </Loaded>
  );
}

/** A metric by a period and a dimension. The choice is in the address, so that it can be sent to someone. */
export function Explorer({ source, metric, knowledge }: { source: string; metric: Metric; knowledge: Knowledge }) {
  const { canRun } = useSession();
  const [search, setSearch] = useSearchParams();
  const dated = isDated(metric, knowledge.metrics ?? []);
  const fiscal = (knowledge.fiscal_year_start ?? 1) > 1 ? ["fiscal_quarter", "fiscal_year"] : [];
  const chosen = { each: dated ? (search.get("each") ?? "month") : "", by: search.get("by") ?? "" };
  const choice = (key: keyof typeof chosen, label: string, none: string, values: string[]) => (
    <SelectField
      label={label}
      value={chosen[key]}
      onChange={({ target }) => setSearch({ ...chosen, [key]: target.value }, { replace: true })}
    >
      <option value="">{none}</option>
      {values.map((value) => (
        <option key={value} value={value}>
          {humanize(value)}
        </option>
      ))}
    </SelectField>
  );
  const dimensions = (knowledge.dimensions ?? []).map(({ name }) => name);
  const order = chosen.each ? undefined : [`-${metric.name}`];
  const query = { metrics: [metric.name], by: [chosen.each, chosen.by].filter(Boolean), order };
  return (
    <div className="stack">
      <div className="explorer-choices">
        {dated && choice("each", "For each", "All time", ["day", "week", "month", "quarter", "year", ...fiscal])}
        {dimensions.length > 0 && choice("by", "Split by", "Nothing", dimensions)}
      </div>
      {canRun ? (
        <Charted source={source} query={query} format={metric.format} />
      ) : (
        <Tabulated source={source} query={query} locale={knowledge.locale || "en-US"} />
      )}
    </div>
  );
}
