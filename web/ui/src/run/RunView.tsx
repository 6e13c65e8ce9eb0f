import { BadgeCheck, Code2, CornerDownRight, X } from "lucide-react";
import { Fragment, useState } from "react";
import { isActive, type Run, type Step } from "../api/runs";
import { Output } from "../code/Output";
import { IconButton } from "../design/Button";
import { Badge, Notice, Warnings } from "../design/Notice";
import { FileCards } from "../files/FileCards";
import { formatMoment, plural } from "../values/format";
import { Answer, type Figure } from "./Answer";
import { Result } from "./Result";
import { RunActions } from "./RunActions";
import { StepCard } from "./StepCard";
import { Trace } from "./Trace";
import { type Ask, Clarification, Unfinished } from "./Unfinished";
import "./run.css";

function Question({ run }: { run: Run }) {
  if (run.continues) {
    return (
      <p className="row muted">
        <CornerDownRight aria-hidden /> Continued
      </p>
    );
  }
  return (
    <header className="stack tight">
      <h2 className="question">
        {!run.question && <Code2 aria-hidden />}
        {run.question || run.title || "Your own steps"}
      </h2>
      {run.asked && run.edited_step && <p className="muted">{run.asked}</p>}
      <p className="row wrap muted small">
        {[run.source, formatMoment(run.created_at)].filter(Boolean).join(" · ")}
        {run.effort === "thorough" && <Badge>Thorough</Badge>}
        {run.verified && (
          <Badge tone="good" title="Code that an admin approved ran unchanged">
            <BadgeCheck aria-hidden /> Verified
          </Badge>
        )}
      </p>
      <FileCards files={run.attachments} />
    </header>
  );
}

function Alternatives({ run }: { run: Run }) {
  if (run.alternatives.length === 0) return null;
  return (
    <section className="card padded stack" aria-label="Other results">
      <h3>Other plans reached a different result</h3>
      {run.alternatives.map((other) => {
        const step = run.steps.find((candidate) => candidate.id === other.step_id);
        return (
          <div key={other.step_id ?? other.answer} className="stack tight">
            <p>
              <Badge>{plural(other.votes, "vote")}</Badge> {other.answer}
            </p>
            {step && (
              <ol className="card steps">
                <StepCard run={run} step={step} />
              </ol>
            )}
          </div>
        );
      })}
    </section>
  );
}

/** The step whose table stands under the answer: the charted one, its own last, or that of its first figure. */
function mainStep(run: Run, known: Step[]) {
  const charted = run.chart && known.find((step) => step.id === run.chart_step_id);
  const outvoted = new Set(run.alternatives.map((other) => other.step_id));
  const own = run.steps.findLast((step) => step.result && !outvoted.has(step.id));
  return charted || own || known.find((step) => step.id === run.figures[0]?.step_id);
}

/** What the author of a step came to see: all that their code printed, and the table of the step that they edited. */
function OwnOutput({ run, main }: { run: Run; main?: Step }) {
  if (run.question || run.answer || isActive(run)) return null;
  const edited = run.steps.filter((step) => step.name === run.edited_step && step !== main);
  return (
    <>
      {run.steps.map((step) => (
        <Fragment key={step.id}>
          <Output stream="stdout" text={step.stdout} />
          <Output stream="stderr" text={step.stderr} />
        </Fragment>
      ))}
      {edited.map((step) => (
        <Result key={step.id} run={run} step={step} />
      ))}
    </>
  );
}

function latestFiles(run: Run) {
  return [...new Map(run.steps.flatMap((step) => step.files ?? []).map((file) => [file.path, file])).values()];
}

interface RunViewProps {
  run: Run;
  /** The steps of earlier runs, from which a figure or the chart may come. */
  earlierSteps?: Step[];
  /** Given where the caller may reply to it, reword it or continue it. */
  onAsk?: Ask;
  onRerun?: (step: Step, code: string) => Promise<unknown>;
}

export function RunView({ run, earlierSteps = [], onAsk, onRerun }: RunViewProps) {
  const [figure, setFigure] = useState<Figure>();
  const known = [...earlierSteps, ...run.steps];
  const origin = figure && known.find((step) => step.id === figure.step_id);
  const main = run.status === "succeeded" ? mainStep(run, known) : undefined;
  return (
    <article className="run stack" aria-label={run.question || run.title} aria-busy={isActive(run)}>
      {run.conversation && <Question run={run} />}
      <Trace run={run} onRerun={onRerun} />
      {run.answer && <Answer text={run.answer} figures={run.figures} selected={figure} onSelect={setFigure} />}
      {figure && (
        <section className="card origin" aria-label="Where this figure comes from">
          <div className="card-bar">
            <span className="grow">
              <strong>{figure.text}</strong> is row {figure.row + 1} of column <code>{figure.column}</code> in step{" "}
              <code>{figure.step}</code>
            </span>
            <IconButton label="Close" icon={X} onClick={() => setFigure(undefined)} />
          </div>
          <ol className="steps">
            {origin && (
              <StepCard
                key={figure.offset}
                run={run}
                step={origin}
                marked={figure}
                onRerun={run.steps.includes(origin) ? onRerun : undefined}
              />
            )}
          </ol>
        </section>
      )}
      <Warnings warnings={run.warnings} />
      {run.steps.some((step) => step.sandbox_restarted) && (
        <Notice title="The sandbox restarted">Variables from earlier steps were gone. Their tables were kept.</Notice>
      )}
      <OwnOutput run={run} main={main} />
      {main && <Result run={run} step={main} />}
      {!isActive(run) && <FileCards files={latestFiles(run)} />}
      <Alternatives run={run} />
      {run.status === "needs_input" && <Clarification run={run} onAsk={onAsk} />}
      {(run.status === "failed" || run.status === "cancelled") && <Unfinished run={run} onAsk={onAsk} />}
      {run.status === "succeeded" && run.conversation && <RunActions run={run} mine={Boolean(onRerun)} />}
    </article>
  );
}
