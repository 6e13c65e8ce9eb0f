import { useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useState } from "react";
import { allPages, api, body, byId, refresh, type Schemas } from "../api/client";
import { Confirm } from "../design/Confirm";
import { CopyField } from "../design/CopyButton";
import { Dialog, FormDialog, type FormValues } from "../design/Dialog";
import { SelectField, TextField } from "../design/Field";
import { Badge, Notice } from "../design/Notice";
import { Opener } from "../design/Opener";
import { Records } from "../design/Records";
import { Loaded } from "../design/States";
import { Section } from "../shell/Page";
import { formatMoment } from "../values/format";
import { ClientSetup } from "./ClientSetup";

type PersonalKey = Schemas["PersonalKey"];

function MakePersonalKey() {
  const [made, setMade] = useState<PersonalKey>();
  async function make(value: FormValues) {
    const key = { name: value("name"), expires_in_days: Number(value("days")) };
    setMade(await body(api.POST("/v1/session/keys", { body: key })));
    void refresh("personal-keys");
  }
  return (
    <>
      <Opener label="Make a personal key" icon={KeyRound} variant="primary">
        {(close) => (
          <FormDialog title="Make a personal key" submitLabel="Make" onClose={close} onSubmit={make}>
            <TextField label="Name" name="name" placeholder="My laptop" maxLength={100} autoComplete="off" required />
            <SelectField label="Expires in" name="days" defaultValue={90}>
              {[7, 30, 90, 365].map((days) => (
                <option key={days} value={days}>
                  {days} days
                </option>
              ))}
            </SelectField>
          </FormDialog>
        )}
      </Opener>
      {made && (
        <Dialog title="Your new key" onClose={() => setMade(undefined)}>
          <Notice tone="warning">Copy it now. It will not be shown again.</Notice>
          <CopyField label="Personal key" text={made.key ?? ""} />
          <ClientSetup secret={made.key} />
        </Dialog>
      )}
    </>
  );
}

function Expiry({ at }: { at: string }) {
  if (new Date(at) > new Date()) return formatMoment(at);
  return (
    <Badge tone="warning" title={formatMoment(at)}>
      Expired
    </Badge>
  );
}

function Revoke({ personal }: { personal: PersonalKey }) {
  async function revoke() {
    await api.DELETE("/v1/session/keys/{id}", byId(personal.id));
    await refresh("personal-keys");
  }
  return (
    <Confirm verb="Revoke" what={personal.name} onConfirm={revoke}>
      Every agent that uses this key is refused from now on.
    </Confirm>
  );
}

/** The caller's own, or for an admin those of every member. */
export function PersonalKeys({ everyone = false }: { everyone?: boolean }) {
  const keys = useQuery({
    queryKey: ["personal-keys", everyone],
    queryFn: () => allPages((page) => body(api.GET("/v1/session/keys", { params: { query: { ...page, everyone } } }))),
  });
  const title = everyone ? "Members' personal keys" : "Your personal keys";
  return (
    <Section
      title={title}
      hint={`Each acts as ${everyone ? "its member" : "you"}, until it expires or the membership ends.`}
      action={!everyone && <MakePersonalKey />}
    >
      <Loaded query={keys}>
        {(items) => (
          <Records
            label={title}
            items={items}
            keyOf={(key) => key.id}
            empty="No personal keys yet."
            columns={[
              { title: "Name", cell: (key) => <strong>{key.name}</strong> },
              ...(everyone ? [{ title: "Member", cell: (key: PersonalKey) => key.member }] : []),
              { title: "Key", cell: (key) => <code>{key.prefix}…</code> },
              { title: "Made", cell: (key) => formatMoment(key.created_at) },
              { title: "Expires", cell: (key) => <Expiry at={key.expires_at} /> },
              { title: "Actions", untitled: true, cell: (key) => <Revoke personal={key} /> },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
