import { Ban, Check, ChevronRight, Code2, Pencil, RotateCcw, Timer, X } from "lucide-react";
import { useEffect, useState } from "react";
import type { Run, Step } from "../api/runs";
import { Code, languageName } from "../code/Code";
import { Output } from "../code/Output";
import { Button, Spinner } from "../design/Button";
import { Badge, Notice } from "../design/Notice";
import { FileCards } from "../files/FileCards";
import { queryText } from "../metrics/definitions";
import { useSession } from "../session/session";
import type { CellAddress } from "../table/Grid";
import { formatDuration } from "../values/format";
import { Result } from "./Result";
import { StepEditor } from "./StepEditor";

const statuses = {
  running: { label: "Running…", icon: Spinner },
  succeeded: { label: "Done", icon: Check },
  failed: { label: "Failed", icon: X },
  timed_out: { label: "Timed out", icon: Timer },
  cancelled: { label: "Cancelled", icon: Ban },
};

export function Elapsed({ since, everyMs = 100 }: { since: string; everyMs?: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return formatDuration(now - Date.parse(since));
}

export type Rerun = (step: Step, code: string) => Promise<unknown>;

interface StepCardProps {
  run: Run;
  step: Step;
  /** Opens the card on this cell. */
  marked?: CellAddress;
  onOpen?: () => void;
  /** Absent where the caller may not run anything. */
  onRerun?: Rerun;
}

function StepDetail({ run, step, marked, onRerun }: StepCardProps) {
  const [editing, setEditing] = useState(false);
  // A viewer who clicked a figure came for its cell.
  const [codeShown, setCodeShown] = useState(!step.query && (useSession().canRun || !marked));
  return (
    <div className="step-detail stack">
      <div className="row wrap small muted">
        <code>{step.name}</code>
        {step.source && <span>on {step.source}</span>}
        {step.inputs.length > 0 && <span>reads</span>}
        {step.inputs.map((input) => (
          <Badge key={input} title="A DataFrame from an earlier step">
            <code>{input}</code>
          </Badge>
        ))}
        <span className="grow" />
        {!codeShown && (
          <Button variant="quiet" icon={Code2} onClick={() => setCodeShown(true)}>
            {step.query ? "Show the SQL" : "Show the code"}
          </Button>
        )}
        {onRerun && !editing && step.kind !== "explain" && (
          <Button variant="quiet" icon={Pencil} onClick={() => setEditing(true)}>
            {step.query ? "Edit as plain SQL" : "Edit and rerun"}
          </Button>
        )}
      </div>
      {step.query && <Code code={queryText(step.query)} language="javascript" />}
      {editing && onRerun ? (
        <StepEditor
          code={step.code}
          kind={step.query ? "sql" : step.kind}
          onRun={(code) => onRerun(step, code)}
          onClose={() => setEditing(false)}
        />
      ) : (
        codeShown && step.code && <Code code={step.code} language={step.kind} />
      )}
      {codeShown && step.values && (
        <p className="row wrap small muted">
          {Object.entries(step.values).map(([name, value]) => (
            <code key={name}>{`:${name} = ${JSON.stringify(value)}`}</code>
          ))}
        </p>
      )}
      {step.sandbox_restarted && (
        <Notice>The sandbox restarted before this step. Earlier variables were gone; earlier tables were kept.</Notice>
      )}
      {step.error && (
        <Notice tone="danger" title={step.error.class}>
          <code>{step.error.message}</code>
        </Notice>
      )}
      <Output stream="stdout" text={step.stdout} />
      <Output stream="stderr" text={step.stderr} />
      <Result run={run} step={step} marked={marked} />
      <FileCards files={step.files ?? []} />
    </div>
  );
}

export function StepCard(props: StepCardProps) {
  const { step } = props;
  const [open, setOpen] = useState(Boolean(props.marked));
  const status = statuses[step.status];
  return (
    <li className="step" data-status={step.status}>
      <button
        type="button"
        className="step-line"
        aria-expanded={open}
        onClick={() => {
          setOpen(!open);
          props.onOpen?.();
        }}
      >
        <span className="step-status row">
          <status.icon aria-hidden />
        </span>
        <span className="grow clip">{step.purpose || step.name}</span>
        {step.sandbox_restarted && (
          <Badge tone="warning">
            <RotateCcw aria-hidden /> <span className="wide-only">Sandbox restarted</span>
          </Badge>
        )}
        <span className={step.status === "succeeded" ? "visually-hidden" : "step-status"}>{status.label}</span>
        <Badge>{languageName(step.kind)}</Badge>
        <span className="step-duration">
          {step.status === "running" ? <Elapsed since={step.started_at} /> : formatDuration(step.duration_ms)}
        </span>
        <ChevronRight className="chevron" aria-hidden />
      </button>
      {open && <StepDetail {...props} />}
    </li>
  );
}
