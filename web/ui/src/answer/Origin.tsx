import { X } from "lucide-react";
import { useState } from "react";
import type { Run, Step } from "../api/runs";
import { IconButton } from "../design/Button";
import { type Rerun, StepCard } from "../run/StepCard";
import type { Claim, Figure, Picked } from "./marks";
import { FigureButton } from "./Prose";

function Address({ figure }: { figure: Figure }) {
  return (
    <>
      {figure.count ? (
        "the number of rows"
      ) : (
        <>
          row {figure.row + 1} of column <code>{figure.column}</code>
        </>
      )}{" "}
      in step <code>{figure.step}</code>
    </>
  );
}

interface ConditionProps {
  claim: Claim;
  /** It encloses the branch that was clicked. */
  outer: boolean;
  cell?: Figure;
  onCell: (cell?: Figure) => void;
}

function Condition({ claim, outer, cell, onCell }: ConditionProps) {
  return (
    <li className="stack tight">
      <p>
        {outer ? "And because" : "Written because"} <code className="condition">{claim.condition}</code>
      </p>
      {claim.cells.map((read, index) => (
        <p key={index} className="muted">
          <FigureButton figure={read} picked={{ figure: cell, claims: [] }} onPick={(next) => onCell(next?.figure)} />{" "}
          is <Address figure={read} />
        </p>
      ))}
    </li>
  );
}

interface OriginProps {
  run: Run;
  /** The run's steps and those of the runs before it. */
  steps: Step[];
  picked: Picked;
  onClose: () => void;
  onRerun?: Rerun;
}

/** The cell that a figure came from, or the conditions and cells that chose some words. */
export function Origin({ run, steps, picked: { figure, claims }, onClose, onRerun }: OriginProps) {
  const [read, setRead] = useState<{ cell?: Figure; under: Claim[] }>();
  const cell = (read?.under === claims && read.cell) || figure;
  const step = cell && steps.find(({ id }) => id === cell.step_id);
  return (
    <section className="card origin" aria-label={figure ? "Where this figure comes from" : "Why it says this"}>
      <div className="card-bar">
        {figure ? (
          <span className="grow">
            <strong>{figure.text}</strong> is <Address figure={figure} />
          </span>
        ) : (
          <strong className="grow clip">“{claims.at(-1)?.text.trim()}”</strong>
        )}
        <IconButton label="Close" icon={X} onClick={onClose} />
      </div>
      {claims.length > 0 && (
        <ul className="conditions stack">
          {claims.toReversed().map((claim, index) => (
            <Condition
              key={index}
              claim={claim}
              outer={index > 0}
              cell={cell}
              onCell={(next) => setRead({ cell: next, under: claims })}
            />
          ))}
        </ul>
      )}
      {step && (
        <ol className="steps">
          <StepCard
            key={`${step.id} ${cell.column} ${cell.row}`}
            run={run}
            step={step}
            marked={cell.count ? { row: 0, column: "" } : cell}
            onRerun={run.steps.includes(step) ? onRerun : undefined}
          />
        </ol>
      )}
    </section>
  );
}
