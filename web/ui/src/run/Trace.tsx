import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { isActive, type Run } from "../api/runs";
import { Spinner } from "../design/Button";
import { formatCount, formatDuration, plural } from "../values/format";
import { Elapsed, type Rerun, StepCard } from "./StepCard";

function summary(run: Run) {
  const repairs = run.turns.filter((turn) => turn.repair).length;
  const ms = run.finished_at && run.started_at ? Date.parse(run.finished_at) - Date.parse(run.started_at) : undefined;
  return [
    run.steps.length > 0 && plural(run.steps.length, "step"),
    repairs > 0 && plural(repairs, "repair"),
    ms !== undefined && formatDuration(ms),
  ]
    .filter(Boolean)
    .join(" · ");
}

function ModelUse({ turns }: { turns: Run["turns"] }) {
  if (turns.length === 0) return <p className="muted small">No model was used.</p>;
  const tokens = turns.reduce((sum, turn) => sum + turn.prompt_tokens + turn.completion_tokens, 0);
  const ms = turns.reduce((sum, turn) => sum + turn.duration_ms, 0);
  const refusals = new Set(turns.map((turn) => turn.problem).filter(Boolean));
  return (
    <div className="muted small">
      <p>
        {plural(turns.length, "call")} to {turns[0]?.model} · {formatCount(tokens)} tokens · {formatDuration(ms)}
      </p>
      {[...refusals].map((problem) => (
        <p key={problem}>A reply was sent back: {problem}</p>
      ))}
    </div>
  );
}

function activity(run: Run) {
  if (run.notice) return run.notice;
  if (run.status === "queued") return "Waiting for its turn…";
  const last = run.steps.at(-1);
  if (last?.status === "running") return "";
  if (!run.question) return "Starting…";
  if (!last) return "Planning…";
  return last.status === "succeeded" ? "Reading the results…" : "Repairing…";
}

export function Trace({ run, onRerun }: { run: Run; onRerun?: Rerun }) {
  const [chosen, setChosen] = useState<boolean>();
  const active = isActive(run);
  const open = chosen ?? (run.status !== "needs_input" && !run.answer);
  const doing = active && activity(run);
  return (
    <>
      {(run.steps.length > 0 || (!active && run.turns.length > 0)) && (
        <div className="stack tight">
          <button type="button" className="trace-toggle" aria-expanded={open} onClick={() => setChosen(!open)}>
            <ChevronRight className="chevron" aria-hidden />
            <strong>Trace</strong> {summary(run)}
          </button>
          {open && run.steps.length > 0 && (
            <ol className="card steps" aria-label="Steps">
              {run.steps.map((step) => (
                <StepCard key={step.id} run={run} step={step} onRerun={onRerun} onOpen={() => setChosen(true)} />
              ))}
            </ol>
          )}
          {open && !active && (run.turns.length > 0 || !run.question) && <ModelUse turns={run.turns} />}
        </div>
      )}
      {doing && (
        <p className="row muted">
          <Spinner /> <span className="grow">{doing}</span>
          <span className="step-duration" aria-hidden>
            <Elapsed since={run.created_at} everyMs={1000} />
          </span>
        </p>
      )}
    </>
  );
}
