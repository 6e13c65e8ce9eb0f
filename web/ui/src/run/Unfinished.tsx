import { useMutation } from "@tanstack/react-query";
import { MessageCircleQuestion, Pencil, Play } from "lucide-react";
import { useState } from "react";
import { api, byId, refresh } from "../api/client";
import { type Run, startRun } from "../api/runs";
import { Button } from "../design/Button";
import { valuesOf } from "../design/Dialog";
import { submitOnEnter } from "../design/Field";
import { Notice } from "../design/Notice";

interface FollowUpProps {
  run: Run;
  label: string;
  submitLabel: string;
  /** The new question takes the place of the run's own. */
  replace?: boolean;
  onCancel?: () => void;
}

function FollowUp({ run, label, submitLabel, replace, onCancel }: FollowUpProps) {
  const ask = useMutation({
    mutationFn: (question: string) =>
      startRun({
        question,
        conversation: run.conversation,
        source: run.source || undefined,
        effort: run.effort === "thorough" ? "thorough" : "normal",
        ...(replace && { replaces: run.id, attachments: run.attachments.map((file) => file.path) }),
      }),
  });
  return (
    <form
      className="row"
      onSubmit={(event) => {
        event.preventDefault();
        ask.mutate(valuesOf(event.currentTarget)("question"));
      }}
    >
      <textarea
        className="input"
        name="question"
        rows={1}
        required
        aria-label={label}
        placeholder={label}
        defaultValue={replace ? run.question : ""}
        // biome-ignore lint/a11y/noAutofocus: it opens on request, in place of the button that had the focus.
        autoFocus={replace}
        onKeyDown={submitOnEnter}
      />
      {onCancel && <Button onClick={onCancel}>Cancel</Button>}
      <Button type="submit" variant="primary" busy={ask.isPending}>
        {submitLabel}
      </Button>
    </form>
  );
}

export function Clarification({ run, canAct }: { run: Run; canAct: boolean }) {
  return (
    <div className="card padded stack">
      <p className="row eyebrow">
        <MessageCircleQuestion aria-hidden /> A question for you
      </p>
      <p className="answer">{run.clarify}</p>
      {canAct && <FollowUp run={run} label="Your reply" submitLabel="Reply" />}
    </div>
  );
}

/** A run that failed or was stopped, with the ways to carry on. */
export function Unfinished({ run, canAct }: { run: Run; canAct: boolean }) {
  const [rewording, setRewording] = useState(false);
  const carryOn = useMutation({
    mutationFn: () => api.POST("/v1/runs/{id}/continue", byId(run.id)),
    onSuccess: () => refresh("runs"),
  });
  const actions = canAct && !rewording && (
    <>
      {run.question && (
        <Button icon={Pencil} onClick={() => setRewording(true)}>
          Reword
        </Button>
      )}
      <Button icon={Play} busy={carryOn.isPending} onClick={() => carryOn.mutate()}>
        Continue
      </Button>
    </>
  );
  return (
    <>
      {run.status === "cancelled" ? (
        <Notice title="Stopped" actions={actions}>
          The steps that finished are kept.
        </Notice>
      ) : (
        <Notice tone="danger" title={run.error?.class} actions={actions}>
          {run.error?.message}
        </Notice>
      )}
      {canAct && rewording && (
        <FollowUp
          run={run}
          label="Reworded question"
          submitLabel="Ask again"
          replace
          onCancel={() => setRewording(false)}
        />
      )}
    </>
  );
}
