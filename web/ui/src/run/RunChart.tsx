import { ScanSearch } from "lucide-react";
import { type ComponentProps, useState } from "react";
import type { Run, Step } from "../api/runs";
import { StepChart } from "../chart/StepChart";
import { Button } from "../design/Button";
import { Explanation, showsChange } from "../metrics/Explanation";

type RunChartProps = { run: Run; step: Step } & Omit<ComponentProps<typeof StepChart>, "runId" | "stepId" | "name">;

/** A step's chart. That of a metric offers to explain a change: the largest, or the one that is clicked. */
export function RunChart({ run, step, children, ...chart }: RunChartProps) {
  const [explaining, setExplaining] = useState<{ clicked?: unknown }>();
  const explainable = showsChange(step);
  return (
    <>
      <StepChart
        runId={run.id}
        stepId={step.id}
        name={step.name}
        onPoint={explainable ? (clicked) => setExplaining({ clicked }) : undefined}
        {...chart}
      >
        {children}
        {explainable && (
          <Button variant="quiet" icon={ScanSearch} onClick={() => setExplaining({})}>
            <span className="wide-only">Explain this change</span>
          </Button>
        )}
      </StepChart>
      {explaining && <Explanation run={run} step={step} {...explaining} onClose={() => setExplaining(undefined)} />}
    </>
  );
}
