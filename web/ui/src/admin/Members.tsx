import { useQuery } from "@tanstack/react-query";
import { Pencil, UserPlus } from "lucide-react";
import { allPages, api, body, byId, byName, refresh, type Schemas } from "../api/client";
import { Confirm } from "../design/Confirm";
import { FormDialog, type FormValues } from "../design/Dialog";
import { TextField } from "../design/Field";
import { Opener } from "../design/Opener";
import { Records } from "../design/Records";
import { Loaded } from "../design/States";
import { toast } from "../design/Toast";
import { NewPassword } from "../session/ChangePassword";
import { useSession } from "../session/session";
import { Section } from "../shell/Page";
import { formatMoment } from "../values/format";
import { AccessFields, accessColumns, accessOf } from "./Access";

/** Adds a member to the caller's tenant, or as the operator to the named one. */
export function AddMember({ tenant, onClose }: { tenant?: string; onClose: () => void }) {
  async function add(value: FormValues) {
    const member = { email: value("email"), password: value("password"), ...accessOf(value) };
    if (tenant) await api.POST("/v1/admin/tenants/{name}/members", { ...byName(tenant), body: member });
    else await api.POST("/v1/members", { body: member });
    await refresh("members");
    toast(`${member.email} can now sign in.`);
  }
  return (
    <FormDialog
      title={tenant ? `Add a member to ${tenant}` : "Add a member"}
      submitLabel="Add"
      onClose={onClose}
      onSubmit={add}
    >
      <TextField label="Email" name="email" type="email" autoComplete="off" required />
      <NewPassword label="Password" required />
      <AccessFields />
    </FormDialog>
  );
}

function MemberActions({ member }: { member: Schemas["Member"] }) {
  async function change(value: FormValues) {
    await api.PATCH("/v1/members/{id}", {
      ...byId(member.id),
      body: { ...accessOf(value), password: value("password") || undefined },
    });
    await refresh("members", "session");
  }
  async function remove() {
    await api.DELETE("/v1/members/{id}", byId(member.id));
    await refresh("members");
  }
  return (
    <>
      <Opener label={`Edit ${member.email}`} icon={Pencil} iconOnly>
        {(close) => (
          <FormDialog title={`Edit ${member.email}`} submitLabel="Save" onClose={close} onSubmit={change}>
            <AccessFields {...member} />
            <NewPassword label="New password" required={false} />
          </FormDialog>
        )}
      </Opener>
      <Confirm verb="Remove" what={member.email} onConfirm={remove}>
        They are signed out at once, and cannot sign in again.
      </Confirm>
    </>
  );
}

export function Members() {
  const { tenant } = useSession();
  const members = useQuery({
    queryKey: ["members"],
    queryFn: () => allPages((query) => body(api.GET("/v1/members", { params: { query } }))),
  });
  const add = (
    <Opener label="Add a member" icon={UserPlus} variant="primary">
      {(close) => <AddMember onClose={close} />}
    </Opener>
  );
  return (
    <Section title="Members" hint={`They sign in to the tenant ${tenant} with a password.`} action={add}>
      <Loaded query={members}>
        {(items) => (
          <Records
            label="Members"
            items={items}
            keyOf={(member) => member.id}
            empty="No members yet. Add one, so that each analyst has conversations of their own."
            columns={[
              { title: "Email", cell: (member) => <strong>{member.email}</strong> },
              ...accessColumns,
              { title: "Added", cell: (member) => formatMoment(member.created_at) },
              { title: "Actions", untitled: true, cell: (member) => <MemberActions member={member} /> },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
