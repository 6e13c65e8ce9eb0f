import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, byName, exactBody } from "../api/client";
import type { Table } from "../api/runs";
import { Code } from "../code/Code";
import { ErrorNotice, Notice } from "../design/Notice";
import { Skeleton } from "../design/States";
import { useSettled } from "../design/useSettled";
import { Grid } from "../table/Grid";
import { type Dimension, type Metric, useKnowledge } from "./definitions";

interface Previewed {
  problem: string;
  sql: string;
  table: Table | null;
  dimensions: string[];
}

type Subject = { metric: Metric } | { dimension: Dimension };

function usePreview(source: string, subject: Subject, checkOnly: boolean, enabled = true) {
  return useQuery({
    queryKey: ["definition-preview", source, subject, checkOnly],
    enabled,
    retry: false,
    gcTime: 0,
    placeholderData: keepPreviousData,
    queryFn: ({ signal }) =>
      exactBody<Previewed>(
        api.POST("/v1/sources/{name}/definition-previews", {
          ...byName(source),
          body: { ...subject, check_only: checkOnly },
          parseAs: "text",
          signal,
        }),
      ),
  });
}

/** Checks a definition at each pause in the typing, and reads rows only for one that passes. */
export function Preview({ source, subject: typed }: { source: string; subject: Subject }) {
  const subject: Subject = JSON.parse(useSettled(JSON.stringify(typed), 400));
  const locale = useKnowledge(source).data?.locale || "en-US";
  const check = usePreview(source, subject, true);
  const rows = usePreview(source, subject, false, check.data?.problem === "" && !check.isPlaceholderData);
  const problem = check.data?.problem || (!rows.isPlaceholderData && rows.data?.problem);
  if (check.error) return <ErrorNotice error={check.error} />;
  if (!check.data) return <Skeleton />;
  if (problem) {
    return (
      <Notice tone="warning" title="It does not run yet">
        {problem}
      </Notice>
    );
  }
  const { table, dimensions, sql } = rows.data ?? check.data;
  return (
    <>
      <Notice tone="good" title={`It runs on ${source}`}>
        {dimensions.length > 0 && `It can be grouped by ${dimensions.join(", ")}.`}
      </Notice>
      <ErrorNotice error={rows.error} />
      {table && !rows.error && (
        <div className="card preview-rows">
          <Grid label="Preview" {...table} timeZone={table.time_zone} locale={locale} busy={rows.isFetching} rounded />
        </div>
      )}
      {sql && (
        <details>
          <summary className="muted small">SQL</summary>
          <Code code={sql} language="sql" />
        </details>
      )}
    </>
  );
}
