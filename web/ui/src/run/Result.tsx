import { Activity, type ComponentProps, useState } from "react";
import type { Run, Step } from "../api/runs";
import type { ChartKeeper } from "../chart/hints";
import { ResultTable } from "../table/ResultTable";
import { RunChart } from "./RunChart";

type StepTableProps = { run: Run; step: Step } & Pick<
  ComponentProps<typeof ResultTable>,
  "marked" | "rounded" | "children"
>;

export function StepTable({ run, step, ...rest }: StepTableProps) {
  if (!step.result) return null;
  const locale = run.locale || "en-US";
  return <ResultTable runId={run.id} stepId={step.id} name={step.name} head={step.result} locale={locale} {...rest} />;
}

/** A step's table and its chart, one at a time. The chart comes first where it is the run's own. */
export function Result({ keeper, ...table }: StepTableProps & { keeper?: ChartKeeper }) {
  const { run, step, marked } = table;
  const given =
    run.chart && run.chart_step_id === step.id ? { chart: run.chart, note: run.chart_note ?? "" } : undefined;
  const [chosen, setChosen] = useState<string>();
  const view = chosen ?? (given && !marked ? "Chart" : "Table");
  if (!step.result) return null;
  return (
    <div className="card result">
      <div className="tabs">
        {["Chart", "Table"].map((name) => (
          <button key={name} type="button" aria-pressed={view === name} onClick={() => setChosen(name)}>
            {name}
          </button>
        ))}
        <code className="clip">{step.name}</code>
      </div>
      {/* The one out of view keeps its state: the chart's type, and the table's sort and page. */}
      <Activity mode={view === "Chart" ? "visible" : "hidden"}>
        <RunChart run={run} step={step} given={given} keeper={keeper} />
      </Activity>
      <Activity mode={view === "Table" ? "visible" : "hidden"}>
        <StepTable {...table} />
      </Activity>
    </div>
  );
}
