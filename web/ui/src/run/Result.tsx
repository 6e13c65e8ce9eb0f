import { Activity, useState } from "react";
import type { Run, Step } from "../api/runs";
import { StepChart } from "../chart/StepChart";
import type { CellAddress } from "../table/Grid";
import { ResultTable } from "../table/ResultTable";

/** A step's table and its chart, one at a time. The chart comes first where it is the run's own. */
export function Result({ run, step, marked }: { run: Run; step: Step; marked?: CellAddress }) {
  const given =
    run.chart && run.chart_step_id === step.id ? { chart: run.chart, note: run.chart_note ?? "" } : undefined;
  const [chosen, setChosen] = useState<string>();
  const view = chosen ?? (given && !marked ? "Chart" : "Table");
  if (!step.result) return null;
  const place = { runId: run.id, stepId: step.id, name: step.name };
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
        <StepChart {...place} given={given} />
      </Activity>
      <Activity mode={view === "Table" ? "visible" : "hidden"}>
        <ResultTable {...place} head={step.result} locale={run.locale || "en-US"} marked={marked} />
      </Activity>
    </div>
  );
}
