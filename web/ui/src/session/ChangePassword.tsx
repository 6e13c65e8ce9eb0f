import { api } from "../api/client";
import { FormDialog, type FormValues } from "../design/Dialog";
import { TextField } from "../design/Field";
import { toast } from "../design/Toast";

/** It is required, unless `ifEmpty` says what leaving it empty does. */
export function NewPassword({ label, ifEmpty }: { label: string; ifEmpty?: string }) {
  const hint = `At least 10 characters.${ifEmpty ? ` Leave it empty ${ifEmpty}.` : ""}`;
  return (
    <TextField
      label={label}
      hint={hint}
      name="password"
      type="password"
      autoComplete="new-password"
      minLength={10}
      required={!ifEmpty}
    />
  );
}

async function change(value: FormValues) {
  await api.PUT("/v1/session/password", { body: { current: value("current"), password: value("password") } });
  toast("Your password is changed, and your other sign-ins have ended.");
}

export function ChangePassword({ onClose }: { onClose: () => void }) {
  return (
    <FormDialog title="Change your password" submitLabel="Change" onClose={onClose} onSubmit={change}>
      <TextField label="Present password" name="current" type="password" autoComplete="current-password" required />
      <NewPassword label="New password" />
    </FormDialog>
  );
}
