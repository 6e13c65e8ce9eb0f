import { MessageCircleQuestion, Pencil, Play } from "lucide-react";
import { useState } from "react";
import { api, byId, refresh } from "../api/client";
import type { Run, RunRequest } from "../api/runs";
import { useDraft, useSwitches } from "../conversation/preferences";
import { Button } from "../design/Button";
import { valuesOf } from "../design/Dialog";
import { submitOnEnter } from "../design/Field";
import { Notice } from "../design/Notice";
import { useAction } from "../design/useAction";
import { useSession } from "../session/session";

/** Asks in the run's conversation, on the source that is chosen there. */
export type Ask = (request: RunRequest) => Promise<unknown>;

interface FollowUpProps {
  run: Run;
  onAsk: Ask;
  label: string;
  submitLabel: string;
  /** The new question takes the place of the run's own. */
  replace?: boolean;
  onCancel?: () => void;
}

function FollowUp({ run, onAsk, label, submitLabel, replace, onCancel }: FollowUpProps) {
  const { options } = useSwitches();
  const draft = useDraft(run.id);
  const ask = useAction({
    onSuccess: (_, sent: string) => draft.clear(sent),
    mutationFn: (question: string) =>
      onAsk({
        question,
        ...options,
        ...(replace && { replaces: run.id, attachments: run.attachments.map((file) => file.path) }),
      }),
  });
  return (
    <form
      className="row"
      onSubmit={(event) => {
        event.preventDefault();
        const question = valuesOf(event.currentTarget)("question");
        if (question.trim()) ask.mutate(question);
      }}
    >
      <textarea
        className="input"
        name="question"
        rows={1}
        required
        aria-label={label}
        placeholder={label}
        defaultValue={draft.text || (replace ? run.question : "")}
        onChange={(event) => draft.setText(event.target.value)}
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

export function Clarification({ run, onAsk }: { run: Run; onAsk?: Ask }) {
  return (
    <div className="card padded stack">
      <p className="row eyebrow">
        <MessageCircleQuestion aria-hidden /> A question for you
      </p>
      <div className="prose answer">
        <p>{run.clarify}</p>
      </div>
      {onAsk && <FollowUp run={run} onAsk={onAsk} label="Your reply" submitLabel="Reply" />}
    </div>
  );
}

/** A run that failed or was stopped, with the ways to carry on. */
export function Unfinished({ run, onAsk }: { run: Run; onAsk?: Ask }) {
  const [rewording, setRewording] = useState(false);
  const carryOn = useAction({
    mutationFn: () => api.POST("/v1/runs/{id}/continue", byId(run.id)),
    onSuccess: () => refresh("runs"),
  });
  const { model } = useSession();
  // With no model, the message says what can be asked. Nothing has gone wrong.
  const heading =
    run.error?.class === "MODEL_ERROR" && !model.available
      ? { title: "Not answered" }
      : { title: run.error?.class, tone: "danger" as const };
  const actions = onAsk && !rewording && (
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
        <Notice {...heading} actions={actions}>
          {run.error?.message}
        </Notice>
      )}
      {onAsk && rewording && (
        <FollowUp
          run={run}
          onAsk={onAsk}
          label="Reworded question"
          submitLabel="Ask again"
          replace
          onCancel={() => setRewording(false)}
        />
      )}
    </>
  );
}
