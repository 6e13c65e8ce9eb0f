import { Send } from "lucide-react";
import { type MouseEvent, useEffect, useState } from "react";
import { api, byName, refresh } from "../api/client";
import { replacing, useVersionToEdit, type Versioned, versioned } from "../api/versions";
import { Button } from "../design/Button";
import { CopyField } from "../design/CopyButton";
import { Dialog, DialogOf, FormDialog, type FormValues, valuesOf } from "../design/Dialog";
import { TextField } from "../design/Field";
import { ErrorNotice, Notice } from "../design/Notice";
import { toast } from "../design/Toast";
import { useAction } from "../design/useAction";
import { freeName } from "../reports/reports";
import { useSession } from "../session/session";
import { TestOutcome } from "./Outcome";
import { RecipientFields, recipientsOf, rowsOf } from "./RecipientFields";
import { cronOf, recurrenceOf } from "./recurrence";
import { paramsOf, type Sending, SubjectFields, useParameters } from "./SubjectFields";
import { describeSubject, formatDue, isAlert, type Recipient, type Schedule, send, useSchedules } from "./schedules";
import { TimeFields } from "./TimeFields";
import "./schedules.css";

function Secrets({ recipients }: { recipients: Recipient[] }) {
  return recipients.map(({ id, webhook, secret = "" }) => (
    <div key={id} className="stack tight">
      <p>
        Requests to <strong>{webhook}</strong> are signed with this secret. Copy it now: it is not shown again.
      </p>
      <CopyField label="Signing secret" text={secret} />
    </div>
  ));
}

function useFreeName(sending: Sending) {
  const taken = useSchedules().data ?? [];
  const { name } = describeSubject(sending);
  return name && freeName(isAlert(sending) ? `${name} alert` : name, "schedule", taken);
}

/** A metric is judged by its last day, so any other time would leave days unseen. */
function usualCron({ unusual }: Sending) {
  return unusual ? "0 8 * * *" : "30 8 * * 1";
}

function draftOf(subject: Sending, ownAddress: string, stored?: Schedule) {
  const { report, analysis, unusual, params, when } = stored ?? subject;
  return {
    name: stored?.name,
    sending: { report, analysis, unusual, params, when } as Sending,
    recurrence: recurrenceOf(stored?.cron ?? usualCron(subject)),
    zone: stored?.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    rows: rowsOf(stored?.to ?? [{ email: ownAddress }]),
  };
}

interface ScheduleDialogProps {
  subject?: Sending;
  existing?: Versioned<Schedule>;
  onClose: () => void;
}

export function ScheduleDialog({ subject = {}, existing, onClose }: ScheduleDialogProps) {
  const session = useSession();
  const [stored, setStored] = useState(existing);
  const [draft, setDraft] = useState(() => draftOf(subject, session.member ? session.name : "", existing?.value));
  const [secrets, setSecrets] = useState<Recipient[]>([]);
  const [closing, setClosing] = useState(false);
  const change = (part: Partial<typeof draft>) => setDraft((before) => ({ ...before, ...part }));
  const offeredName = useFreeName(draft.sending);
  const parameters = useParameters(draft.sending);
  const name = draft.name ?? offeredName;

  function choose(sending: Sending) {
    const untouched = !stored && cronOf(draft.recurrence) === usualCron(draft.sending);
    change({ sending, recurrence: untouched ? recurrenceOf(usualCron(sending)) : draft.recurrence });
  }
  async function save(value: FormValues, overwrite: boolean) {
    const params = parameters ? paramsOf(parameters, value) : draft.sending.params;
    const paused = stored?.value.paused && !stored.value.stopped;
    const times = { cron: cronOf(draft.recurrence), time_zone: draft.zone, paused };
    const saved = await versioned(
      api.PUT("/v1/schedules/{name}", {
        params: { path: { name }, header: replacing(stored?.etag, overwrite) },
        body: { ...draft.sending, ...times, params, to: recipientsOf(draft.rows) },
      }),
    );
    setStored(saved);
    change({ name, rows: rowsOf(saved.value.to) });
    setSecrets((earlier) => [...earlier, ...saved.value.to.filter((to) => to.secret)]);
    await refresh("schedules");
    return saved.value;
  }
  const test = useAction({
    meta: { inlineError: true },
    mutationFn: async (value: FormValues) => send((await save(value, false)).name, true),
  });
  async function submit(value: FormValues, overwrite: boolean) {
    test.reset();
    const { next_at, time_zone } = await save(value, overwrite);
    toast(next_at ? `${name} is saved. Next: ${formatDue(next_at, time_zone)}.` : `${name} is saved, and paused.`);
  }
  function startTest({ currentTarget }: MouseEvent<HTMLButtonElement>) {
    if (currentTarget.form?.reportValidity()) test.mutate(valuesOf(currentTarget.form));
  }

  if (closing) return <Closing secrets={secrets} onClose={onClose} />;
  return (
    <FormDialog
      wide
      title={stored ? `Edit ${name}` : "New schedule"}
      submitLabel="Save"
      onClose={() => setClosing(true)}
      onSubmit={submit}
      quiet={!test.isIdle}
      extraAction={
        <Button icon={Send} busy={test.isPending} onClick={startTest}>
          Save and send a test
        </Button>
      }
    >
      {stored && !stored.value.mine && (
        <Notice tone="warning">
          This is the schedule of {stored.value.owner}. Once you save it, it runs as you, and sends what you may see.
        </Notice>
      )}
      <SubjectFields sending={draft.sending} onChange={choose} />
      <TimeFields label={isAlert(draft.sending) ? "Check" : "Repeat"} {...draft} onChange={change} />
      <RecipientFields rows={draft.rows} onChange={(rows) => change({ rows })} />
      {!stored && <TextField label="Name" required value={name} onChange={(e) => change({ name: e.target.value })} />}
      <Secrets recipients={secrets} />
      {test.data && <TestOutcome delivery={test.data} />}
      <ErrorNotice error={test.error} />
    </FormDialog>
  );
}

/** Stays for as long as there is a new secret to copy. */
function Closing({ secrets, onClose }: { secrets: Recipient[]; onClose: () => void }) {
  useEffect(() => {
    if (secrets.length === 0) onClose();
  });
  if (secrets.length === 0) return null;
  return (
    <Dialog title="The schedule is saved" onClose={onClose}>
      <Secrets recipients={secrets} />
      <div className="row end">
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}

export function EditSchedule({ name, onClose }: { name: string; onClose: () => void }) {
  const schedule = useVersionToEdit(["schedule", name], () => api.GET("/v1/schedules/{name}", byName(name)));
  return (
    <DialogOf query={schedule} title={`Edit ${name}`} onClose={onClose}>
      {(existing) => <ScheduleDialog existing={existing} onClose={onClose} />}
    </DialogOf>
  );
}
