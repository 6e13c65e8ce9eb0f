import { Table2 } from "lucide-react";
import { useState } from "react";
import type { Block, Run, Step } from "../api/runs";
import { Chart } from "../chart/Chart";
import type { ChartKeeper } from "../chart/hints";
import { Button } from "../design/Button";
import { StepTable } from "../run/Result";
import { RunChart } from "../run/RunChart";

interface ChartBlockProps {
  run: Run;
  step?: Step;
  block: Block;
  index: number;
  keeper?: ChartKeeper;
}

export function ChartBlock({ run, step, block, index, keeper }: ChartBlockProps) {
  const [tableShown, setTableShown] = useState(false);
  if (!step)
    return <div className="card">{block.chart && <Chart spec={block.chart} name="chart" note={block.note} />}</div>;
  return (
    <div className="card chart-block">
      <RunChart
        run={run}
        step={step}
        given={{ chart: block.chart ?? null, note: block.note ?? "" }}
        block={index}
        keeper={keeper}
      >
        {step.result && (
          <Button variant="quiet" icon={Table2} aria-pressed={tableShown} onClick={() => setTableShown(!tableShown)}>
            <span className="wide-only">Table</span>
          </Button>
        )}
      </RunChart>
      {tableShown && <StepTable run={run} step={step} rounded />}
    </div>
  );
}
