import { useMutation } from "@tanstack/react-query";
import { PlugZap } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, body, byName, refresh } from "../api/client";
import { engineName, sourcePath } from "../api/sources";
import { Button } from "../design/Button";
import { FormDialog, type FormValues } from "../design/Dialog";
import { Switch, TextField } from "../design/Field";
import { ErrorNotice, Notice, Warnings } from "../design/Notice";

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
export function ConnectionDialog({ existing, onClose }: { existing?: string; onClose: () => void }) {
  const navigate = useNavigate();
  const [url, setUrl] = useState("");
  const [isPrivate, setPrivate] = useState(false);
  const test = useMutation({
    meta: { inlineError: true },
    mutationFn: () => body(api.POST("/v1/connection-tests", { body: { url } })),
  });
  async function save(value: FormValues) {
    test.reset();
    if (existing) await api.PATCH("/v1/sources/{name}", { ...byName(existing), body: { url } });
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
      extraAction={
        <Button icon={PlugZap} busy={test.isPending} disabled={!url} onClick={() => test.mutate()}>
          Test connection
        </Button>
      }
    >
      {!existing && <TextField label="Name" name="name" placeholder="warehouse" autoComplete="off" required />}
      <TextField
        label="URL"
        hint="It starts with postgres://, mysql://, mariadb:// or trino://. Use a role that can only read."
        placeholder="postgres://reader:secret@db.example.com/shop"
        autoComplete="off"
        spellCheck={false}
        required
        value={url}
        onChange={(event) => {
          setUrl(event.target.value.trim());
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
