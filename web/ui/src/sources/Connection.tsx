import { PlugZap } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, body, byName, refresh } from "../api/client";
import { engineName, type Source, sourcePath } from "../api/sources";
import { Button } from "../design/Button";
import { FormDialog, type FormValues } from "../design/Dialog";
import { Switch, TextField } from "../design/Field";
import { ErrorNotice, Notice, Warnings } from "../design/Notice";
import { useAction } from "../design/useAction";

export function PrivacySwitch({
  checked,
  disabled,
  onChange,
}: {
  checked: boolean;
  disabled?: boolean;
  onChange: (on: boolean) => void;
}) {
  return (
    <Switch
      label="Keep values from the model"
      hint="The model sees names and types, but no stored value or result row. Answers still hold the real figures."
      checked={checked}
      disabled={disabled}
      onChange={(event) => onChange(event.target.checked)}
    />
  );
}

/** Adds a database, or with `existing` gives that source a new URL. */
export function ConnectionDialog({ existing, onClose }: { existing?: Source; onClose: () => void }) {
  const navigate = useNavigate();
  const [url, setUrl] = useState(existing?.url ?? "");
  // Only the latest outcome is shown: that of the test or that of the save, and neither once the URL has changed.
  const [saved, setSaved] = useState(false);
  const [isPrivate, setPrivate] = useState(false);
  // The server shows a password as xxxxx. Left so, it stands for the stored one.
  const keepsPassword = existing !== undefined && url.includes("xxxxx");
  const test = useAction({
    meta: { inlineError: true },
    onMutate: () => setSaved(false),
    mutationFn: () =>
      body(api.POST("/v1/connection-tests", { body: { url, source: keepsPassword ? existing.name : undefined } })),
  });
  async function save(value: FormValues) {
    test.reset();
    setSaved(true);
    if (existing)
      await api.PATCH("/v1/sources/{name}", { ...byName(existing.name), body: { url, keep_password: keepsPassword } });
    else await api.POST("/v1/sources", { body: { name: value("name"), url, private: isPrivate } });
    await refresh("sources", "catalog");
    if (!existing) await navigate(sourcePath(value("name")));
  }
  return (
    <FormDialog
      title={existing ? "Change the connection" : "Add a database"}
      submitLabel={existing ? "Save" : "Add"}
      onClose={onClose}
      onSubmit={save}
      quiet={!saved}
      extraAction={
        <Button icon={PlugZap} busy={test.isPending} disabled={!url} onClick={() => test.mutate()}>
          Test connection
        </Button>
      }
    >
      {!existing && <TextField label="Name" name="name" placeholder="warehouse" autoComplete="off" required />}
      <TextField
        label="URL"
        hint={
          existing
            ? "Leave xxxxx as it is to keep the password. Another user, host or port needs it written in again."
            : "It starts with postgres://, mysql://, mariadb:// or trino://. Use a role that can only read."
        }
        placeholder="postgres://reader:secret@db.example.com/shop"
        autoComplete="off"
        spellCheck={false}
        required
        value={url}
        onChange={(event) => {
          setUrl(event.target.value.trim());
          setSaved(false);
          test.reset();
        }}
      />
      {!existing && <PrivacySwitch checked={isPrivate} onChange={setPrivate} />}
      <ErrorNotice error={test.error} />
      {test.data && <Notice tone="good">Connected to {engineName(test.data.engine)}.</Notice>}
      <Warnings warnings={test.data?.warnings ?? []} />
    </FormDialog>
  );
}
