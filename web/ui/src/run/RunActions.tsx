import { BadgeCheck, Bookmark, Sparkles, ThumbsDown, ThumbsUp, Wrench } from "lucide-react";
import { useState } from "react";
import { SaveAnalysis } from "../analyses/SaveAnalysis";
import { api, byId, refresh, type Schemas } from "../api/client";
import { isQuery, type Run } from "../api/runs";
import { useSwitches } from "../conversation/preferences";
import { Button, IconButton } from "../design/Button";
import { CopyButton } from "../design/CopyButton";
import { FormDialog } from "../design/Dialog";
import { TextArea } from "../design/Field";
import { Badge } from "../design/Notice";
import { useAction } from "../design/useAction";
import { Promote } from "../knowledge/Promote";
import { AddRunToReport } from "../reports/AddToReport";
import { ExportRun } from "../reports/ExportMenu";
import { useSession } from "../session/session";
import { SaveSkill } from "../skills/SaveSkill";
import type { Ask } from "./Unfinished";

function Thumbs({ run }: { run: Run }) {
  const [explaining, setExplaining] = useState(false);
  async function send(rating: Schemas["Rating"]) {
    await api.PUT("/v1/runs/{id}/feedback", { ...byId(run.id), body: rating });
    await refresh("runs", "feedback");
  }
  const rate = useAction({ mutationFn: send });
  return (
    <>
      <IconButton
        label="Good answer (shows it to admins)"
        icon={ThumbsUp}
        aria-pressed={run.feedback === "up"}
        onClick={() => rate.mutate({ rating: run.feedback === "up" ? "none" : "up" })}
      />
      <IconButton
        label="Wrong answer"
        icon={ThumbsDown}
        aria-pressed={run.feedback === "down"}
        onClick={() => (run.feedback === "down" ? rate.mutate({ rating: "none" }) : setExplaining(true))}
      />
      {explaining && (
        <FormDialog
          title="Report a wrong answer"
          submitLabel="Send"
          onClose={() => setExplaining(false)}
          onSubmit={(value) => send({ rating: "down", comment: value("comment") })}
        >
          <TextArea
            label="What is wrong? (optional)"
            hint="Your admins will see the question, the answer and its code."
            name="comment"
            maxLength={2000}
          />
        </FormDialog>
      )}
    </>
  );
}

function AskTheModel({ run: { question, source }, onAsk }: { run: Run; onAsk: Ask }) {
  const { model } = useSession();
  const { options } = useSwitches();
  const ask = useAction({ mutationFn: () => onAsk({ question, source, ...options, use_model: true }) });
  if (!model.available) return null;
  return (
    <Button variant="quiet" icon={Sparkles} busy={ask.isPending} onClick={() => ask.mutate()}>
      Ask the model
    </Button>
  );
}

export function RunActions({ run, mine, onAsk }: { run: Run; mine: boolean; onAsk?: Ask }) {
  const { canRun, isAdmin } = useSession();
  const [open, setOpen] = useState<string>();
  const close = () => setOpen(undefined);
  const hasCode = canRun && Boolean(run.plan?.steps?.length);
  const actions = [
    hasCode && { label: "Save", icon: Bookmark, dialog: <SaveAnalysis run={run} onClose={close} /> },
    hasCode &&
      run.steps.some((step) => !isQuery(step.kind)) && {
        label: "Make a skill",
        icon: Wrench,
        dialog: <SaveSkill run={run} onClose={close} />,
      },
    hasCode &&
      isAdmin &&
      !run.verified &&
      !run.promoted &&
      Boolean(run.source) && {
        label: "Verify",
        icon: BadgeCheck,
        dialog: <Promote runId={run.id} {...run} question={run.question || run.asked} onClose={close} />,
      },
  ].filter((action) => action !== false);
  return (
    <div className="run-actions">
      {run.answer && <CopyButton text={run.answer} label="Copy the answer" />}
      {mine && run.question && <Thumbs run={run} />}
      {actions.map(({ label, icon }) => (
        <Button key={label} variant="quiet" icon={icon} onClick={() => setOpen(label)}>
          {label}
        </Button>
      ))}
      {hasCode && <AddRunToReport run={run} />}
      <ExportRun id={run.id} />
      {run.without_model && onAsk && <AskTheModel run={run} onAsk={onAsk} />}
      {run.promoted && (
        <Badge tone="good">
          <BadgeCheck aria-hidden /> Kept as a verified question
        </Badge>
      )}
      {actions.find(({ label }) => label === open)?.dialog}
    </div>
  );
}
