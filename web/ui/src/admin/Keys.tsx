import { useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useState } from "react";
import { allPages, api, body, byId, byName, refresh, type Schemas } from "../api/client";
import { Button } from "../design/Button";
import { Confirm } from "../design/Confirm";
import { CopyField } from "../design/CopyButton";
import { Dialog, FormDialog, type FormValues } from "../design/Dialog";
import { TextField } from "../design/Field";
import { Badge, Notice, Warnings } from "../design/Notice";
import { Opener } from "../design/Opener";
import { Records } from "../design/Records";
import { Loaded } from "../design/States";
import { useAction } from "../design/useAction";
import { Section } from "../shell/Page";
import { formatMoment } from "../values/format";
import { AccessFields, accessColumns, accessOf } from "./Access";

/** Makes a key for the caller's tenant, or as the operator for the named one, and shows it once. */
export function MakeKey({ tenant }: { tenant?: string }) {
  const [made, setMade] = useState<Schemas["Key"]>();
  const title = tenant ? `Make a key for ${tenant}` : "Make a key";
  async function make(value: FormValues) {
    const access = accessOf(value);
    const key: Schemas["NewKey"] = {
      name: value("name"),
      ...access,
      scope: access.role === "viewer" ? "saved" : undefined,
    };
    const reply = await body(
      tenant
        ? api.POST("/v1/admin/tenants/{name}/keys", { ...byName(tenant), body: key })
        : api.POST("/v1/keys", { body: key }),
    );
    setMade(reply);
    void refresh("keys");
  }
  return (
    <>
      <Opener label={title} icon={KeyRound} variant="primary" iconOnly={Boolean(tenant)}>
        {(close) => (
          <FormDialog title={title} submitLabel="Make" onClose={close} onSubmit={make}>
            <TextField
              label="Name"
              name="name"
              placeholder="Finance dashboard"
              maxLength={100}
              autoComplete="off"
              required
            />
            <AccessFields />
          </FormDialog>
        )}
      </Opener>
      {made && (
        <Dialog title="Your new key" onClose={() => setMade(undefined)}>
          <Notice tone="warning">Copy it now. It will not be shown again.</Notice>
          <CopyField label="API key" text={made.key ?? ""} />
          <Warnings warnings={made.warnings ?? []} />
        </Dialog>
      )}
    </>
  );
}

/** A viewer's key with no scope reads the runs of every other key, which a BI tool has no need of. */
function Reach({ id, name, prefix, role, scope, revoked_at }: Schemas["Key"]) {
  const narrow = useAction({
    mutationFn: () => api.PATCH("/v1/keys/{id}", { ...byId(id), body: { scope: "saved" } }),
    onSuccess: () => refresh("keys"),
  });
  if (scope === "saved") return "Saved and shared work";
  if (role !== "viewer" || revoked_at) return "Also other keys' runs";
  return (
    <span className="row">
      <Badge tone="warning">Also other keys' runs</Badge>
      <Button
        variant="quiet"
        aria-label={`Narrow ${name || prefix}`}
        title="It then reads only what was saved or shared, and its own runs"
        busy={narrow.isPending}
        onClick={() => narrow.mutate()}
      >
        Narrow
      </Button>
    </span>
  );
}

function Revoke({ id, name, prefix, revoked_at }: Schemas["Key"]) {
  if (revoked_at) return <Badge title={formatMoment(revoked_at)}>Revoked</Badge>;
  async function revoke() {
    await api.DELETE("/v1/keys/{id}", byId(id));
    await refresh("keys");
  }
  return (
    <Confirm verb="Revoke" what={name || prefix} onConfirm={revoke}>
      Every tool that uses this key is refused from now on.
    </Confirm>
  );
}

export function Keys() {
  const keys = useQuery({
    queryKey: ["keys"],
    queryFn: () => allPages((query) => body(api.GET("/v1/keys", { params: { query } }))),
  });
  return (
    <Section
      title="API keys"
      hint="For scripts and BI tools. A new viewer's key reads only what was saved or shared, and its own runs."
      action={<MakeKey />}
    >
      <Loaded query={keys}>
        {(items) => (
          <Records
            label="API keys"
            items={items}
            keyOf={(key) => key.id}
            empty="No keys yet."
            columns={[
              { title: "Name", cell: (key) => <strong>{key.name || "Unnamed"}</strong> },
              { title: "Key", cell: (key) => <code>{key.prefix}…</code> },
              ...accessColumns,
              { title: "Reads", cell: (key) => <Reach {...key} key={key.id} /> },
              { title: "Made", cell: (key) => formatMoment(key.created_at) },
              { title: "Actions", untitled: true, cell: (key) => <Revoke {...key} key={key.id} /> },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
