import { BadgeCheck, Code2, CornerDownRight, Zap } from "lucide-react";
import { Fragment } from "react";
import { RunAnswer, type RunAnswerProps, restingSteps } from "../answer/RunAnswer";
import { isActive, type Run } from "../api/runs";
import { Output } from "../code/Output";
import { Badge, Notice } from "../design/Notice";
import { FileCards } from "../files/FileCards";
import { DefinitionsUsed } from "../metrics/DefinitionsUsed";
import { formatMoment, plural } from "../values/format";
import { Result } from "./Result";
import { RunActions } from "./RunActions";
import { StepCard } from "./StepCard";
import { Trace } from "./Trace";
import { type Ask, Clarification, Unfinished } from "./Unfinished";
import "./run.css";

const withoutModel = {
  metrics: "Every word of the question is a metric, a dimension, a value or a period",
  verified: "It is a verified question, and its code ran again",
  ready: "It is the question of a ready plan, which ran again",
};

export function Question({ run }: { run: Run }) {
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
        {!run.question && !run.answer && <Code2 aria-hidden />}
        {run.question || run.title || "Your own steps"}
      </h2>
      {run.asked && run.edited_step && <p className="muted">{run.asked}</p>}
      <p className="row wrap muted small">
        {[run.source, formatMoment(run.created_at)].filter(Boolean).join(" · ")}
        {run.effort === "thorough" && <Badge>Thorough</Badge>}
        {run.without_model && (
          <Badge title={withoutModel[run.without_model]}>
            <Zap aria-hidden /> Answered without a model
          </Badge>
        )}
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

/** What the author of a step came to see: all that their code printed, and the table of the step that they edited. */
function OwnOutput({ run }: { run: Run }) {
  if (run.question || run.answer || isActive(run)) return null;
  const shown = restingSteps(run, run.steps);
  const edited = run.steps.filter((step) => step.name === run.edited_step && !shown.includes(step));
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

interface RunViewProps extends Omit<RunAnswerProps, "children"> {
  /** Given where the caller may reply to it, reword it or continue it. */
  onAsk?: Ask;
}

export function RunView({ onAsk, ...answer }: RunViewProps) {
  const { run, earlierSteps = [], onRerun } = answer;
  return (
    <article className="run stack" aria-label={run.question || run.title} aria-busy={isActive(run)}>
      {run.conversation && <Question run={run} />}
      <Trace run={run} onRerun={onRerun} />
      <RunAnswer {...answer}>
        {run.steps.some((step) => step.sandbox_restarted) && (
          <Notice title="The sandbox restarted">Variables from earlier steps were gone. Their tables were kept.</Notice>
        )}
        <OwnOutput run={run} />
      </RunAnswer>
      <DefinitionsUsed run={run} steps={[...earlierSteps, ...run.steps]} />
      {!isActive(run) && <FileCards files={latestFiles(run)} />}
      <Alternatives run={run} />
      {run.status === "needs_input" && <Clarification run={run} onAsk={onAsk} />}
      {(run.status === "failed" || run.status === "cancelled") && <Unfinished run={run} onAsk={onAsk} />}
      {run.status === "succeeded" && run.conversation && <RunActions run={run} mine={Boolean(onRerun)} onAsk={onAsk} />}
    </article>
  );
}
