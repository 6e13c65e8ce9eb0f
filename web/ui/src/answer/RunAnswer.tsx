import { Fragment, type ReactNode, useMemo, useState } from "react";
import type { Block, Run, Step } from "../api/runs";
import type { ChartKeeper } from "../chart/hints";
import { Warnings } from "../design/Notice";
import { Result } from "../run/Result";
import type { Rerun } from "../run/StepCard";
import { ChartBlock } from "./ChartBlock";
import type { Picked } from "./marks";
import { Origin } from "./Origin";
import { type Picking, Prose } from "./Prose";
import { TableBlock } from "./TableBlock";
import { Tiles } from "./Tiles";
import "./answer.css";

/** The steps whose tables stand under the answer, unless a block shows them: the charted one, and the one it rests on. */
export function restingSteps(run: Run, steps: Step[]) {
  if (run.status !== "succeeded") return [];
  const withId = (id?: string) => steps.find((step) => step.id === id && step.result);
  const inBlock = (step: Step) => run.blocks.some((block) => block.step_id === step.id);
  const chartIsBlock = !run.plan?.chart && run.blocks.some((block) => block.kind === "chart");
  const charted = run.chart && !chartIsBlock ? withId(run.chart_step_id) : undefined;
  const outvoted = new Set(run.alternatives.map((other) => other.step_id));
  const rested =
    withId(run.answer_step_id) ??
    charted ??
    run.steps.findLast((step) => step.result && !outvoted.has(step.id)) ??
    withId(run.figures[0]?.step_id);
  // A report has chosen what to show, and each of its figures still leads to its table.
  const isReport = run.blocks.some((block) => block.kind !== "text");
  const added = rested && rested !== charted && !inBlock(rested) && !isReport ? rested : undefined;
  return [charted, added].filter((step) => step !== undefined);
}

export interface RunAnswerProps {
  run: Run;
  /** The steps of earlier runs, from which a figure, a chart or a table may come. */
  earlierSteps?: Step[];
  /** Without it, a change to a chart lasts as long as the page. */
  keeper?: ChartKeeper;
  /** What can be done about a warning, by its code. */
  remedies?: Record<string, ReactNode>;
  onRerun?: Rerun;
  /** Stands between the warnings and the blocks. */
  children?: ReactNode;
}

const lead = -1;

/** All that a run has to say: its answer, warnings, blocks, chart and table. */
export function RunAnswer({ run, earlierSteps = [], keeper, remedies, onRerun, children }: RunAnswerProps) {
  const [open, setOpen] = useState<{ place: number; picked: Picked }>();
  const steps = [...earlierSteps, ...run.steps];
  const wording = useMemo(() => ({ ...run, text: run.answer }), [run]);
  const pickingAt = (place: number): Picking => ({
    picked: open?.place === place ? open.picked : undefined,
    onPick: (picked) => setOpen(picked && { place, picked }),
  });
  const originAt = (place: number) =>
    open?.place === place && (
      <Origin run={run} steps={steps} picked={open.picked} onClose={() => setOpen(undefined)} onRerun={onRerun} />
    );

  function contentOf(block: Block, index: number) {
    const step = steps.find(({ id }) => id === block.step_id);
    switch (block.kind) {
      case "text":
        return <Prose wording={block} {...pickingAt(index)} />;
      case "tiles":
        return (
          <>
            {block.title && <h4>{block.title}</h4>}
            {block.tiles && <Tiles tiles={block.tiles} {...pickingAt(index)} />}
            {block.note && <p className="muted">{block.note}</p>}
          </>
        );
      case "chart":
        return <ChartBlock run={run} step={step} block={block} index={index} keeper={keeper} />;
      case "table":
        return <TableBlock run={run} step={step} block={block} />;
    }
  }

  return (
    <>
      {run.answer && <Prose className="answer" wording={wording} {...pickingAt(lead)} />}
      {originAt(lead)}
      <Warnings warnings={run.warnings} remedies={remedies} />
      {children}
      {restingSteps(run, steps).map((step, index) => (
        <Result
          key={step.id}
          run={run}
          step={step}
          rounded={Boolean(run.answer)}
          keeper={index === 0 ? keeper : undefined}
        />
      ))}
      {run.blocks.map((block, index) => (
        <Fragment key={index}>
          {contentOf(block, index)}
          {originAt(index)}
        </Fragment>
      ))}
    </>
  );
}
