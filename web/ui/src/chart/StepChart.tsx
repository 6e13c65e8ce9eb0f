import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body } from "../api/client";
import { Loaded } from "../design/States";
import { humanize } from "../values/format";
import { Chart } from "./Chart";

export interface Charted {
  chart: Record<string, unknown> | null;
  note: string;
}

function marksOf(spec: Record<string, unknown>) {
  return (spec.usermeta as { quern?: { mark: string; marks: string[] } } | undefined)?.quern;
}

interface StepChartProps {
  runId: string;
  stepId: string;
  name: string;
  /** The chart that came with the run. Without it, the server's rules choose one. */
  given?: Charted;
}

export function StepChart({ runId, stepId, name, given }: StepChartProps) {
  const [mark, setMark] = useState<string>();
  const charted = useQuery<Charted>({
    queryKey: ["chart", runId, stepId, mark, Boolean(given)],
    staleTime: Number.POSITIVE_INFINITY,
    initialData: mark ? undefined : given,
    placeholderData: keepPreviousData,
    queryFn: () =>
      body(
        api.GET("/v1/runs/{id}/steps/{name}/chart", { params: { path: { id: runId, name: stepId }, query: { mark } } }),
      ),
  });
  return (
    <Loaded query={charted}>
      {({ chart, note }) => {
        if (!chart) return <p className="grid-empty muted">{note || "This table has nothing to chart."}</p>;
        const suited = marksOf(chart);
        return (
          <Chart spec={chart} name={name}>
            {suited && suited.marks.length > 1 && (
              <select
                className="input compact"
                aria-label="Chart type"
                value={suited.mark}
                onChange={(e) => setMark(e.target.value)}
              >
                {suited.marks.map((option) => (
                  <option key={option} value={option}>
                    {humanize(option)}
                  </option>
                ))}
              </select>
            )}
            {note && <span>{note}</span>}
          </Chart>
        );
      }}
    </Loaded>
  );
}
