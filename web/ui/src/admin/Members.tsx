import { useQuery } from "@tanstack/react-query";
import { Pencil, UserPlus } from "lucide-react";
import { allPages, api, body, byId, byName, refresh, type Schemas } from "../api/client";
import { Confirm } from "../design/Confirm";
import { FormDialog, type FormValues } from "../design/Dialog";
import { TextField } from "../design/Field";
import { Badge } from "../design/Notice";
import { Opener } from "../design/Opener";
import { Records } from "../design/Records";
import { Loaded } from "../design/States";
import { toast } from "../design/Toast";
import { NewPassword } from "../session/ChangePassword";
import { useSession } from "../session/session";
import { useSignInMethods } from "../session/signOn";
import { Section } from "../shell/Page";
import { formatMoment } from "../values/format";
import { AccessFields, accessColumns, accessOf } from "./Access";

type Member = Schemas["Member"];

const standings = {
  linked: <Badge title="They keep the role that an admin gave them">Linked</Badge>,
  groups: <Badge title="Their access follows their groups at the provider">By groups</Badge>,
  suspended: (
    <Badge tone="warning" title="They have lost their groups. Saving a role here lets them in without one">
      Suspended
    </Badge>
  ),
};

function announce({ email, warnings = [] }: Member, news: string) {
  toast([`${email} ${news}.`, ...warnings.map(({ message }) => message)].join(" "));
}

/** Adds a member to the caller's tenant, or as the operator to the named one. */
export function AddMember({ tenant, onClose }: { tenant?: string; onClose: () => void }) {
  const methods = useSignInMethods().data;
  async function add(value: FormValues) {
    const member = { email: value("email"), password: value("password") || undefined, ...accessOf(value) };
    const added = await body(
      tenant
        ? api.POST("/v1/admin/tenants/{name}/members", { ...byName(tenant), body: member })
        : api.POST("/v1/members", { body: member }),
    );
    await refresh("members");
    announce(added, "can now sign in");
  }
  return (
    <FormDialog
      title={tenant ? `Add a member to ${tenant}` : "Add a member"}
      submitLabel="Add"
      onClose={onClose}
      onSubmit={add}
    >
      <TextField label="Email" name="email" type="email" autoComplete="off" required />
      {methods?.passwords !== false && (
        <NewPassword label="Password" ifEmpty={methods?.provider ? "for single sign-on alone" : undefined} />
      )}
      <AccessFields />
    </FormDialog>
  );
}

/** Edits a member of the caller's tenant, or as the operator of the named one. */
function EditMember({ member, tenant }: { member: Member; tenant?: string }) {
  const methods = useSignInMethods().data;
  async function save(value: FormValues) {
    const change = { ...accessOf(value), password: value("password") || undefined };
    const changed = await body(
      tenant
        ? api.PATCH("/v1/admin/tenants/{name}/members/{id}", {
            params: { path: { name: tenant, id: member.id } },
            body: change,
          })
        : api.PATCH("/v1/members/{id}", { ...byId(member.id), body: change }),
    );
    await refresh("members", "session");
    announce(changed, "is saved");
  }
  if (methods?.provider && member.sign_on === "groups") return null;
  return (
    <Opener label={`Edit ${member.email}`} icon={Pencil} iconOnly>
      {(close) => (
        <FormDialog title={`Edit ${member.email}`} submitLabel="Save" onClose={close} onSubmit={save}>
          <AccessFields {...member} />
          {methods?.passwords !== false && <NewPassword label="New password" ifEmpty="to keep the present one" />}
        </FormDialog>
      )}
    </Opener>
  );
}

function RemoveMember({ member }: { member: Member }) {
  async function remove() {
    await api.DELETE("/v1/members/{id}", byId(member.id));
    await refresh("members", "conversations");
  }
  return (
    <Confirm verb="Remove" what={member.email} onConfirm={remove}>
      They are signed out at once, and{" "}
      {member.sign_on === "groups" ? "come back as a new member while a group lets them in" : "cannot sign in again"}.
      Conversations that they shared stay until an admin stops sharing them. Their schedules stop, until someone else
      saves them.
    </Confirm>
  );
}

/** The members of the caller's tenant, or for the operator those of the named one. */
export function MemberList({ tenant }: { tenant?: string }) {
  const members = useQuery({
    queryKey: ["members", tenant],
    queryFn: () =>
      allPages((query) =>
        body(
          tenant
            ? api.GET("/v1/admin/tenants/{name}/members", { params: { path: { name: tenant }, query } })
            : api.GET("/v1/members", { params: { query } }),
        ),
      ),
  });
  const actions = (member: Member) => (
    <>
      <EditMember member={member} tenant={tenant} />
      {!tenant && <RemoveMember member={member} />}
    </>
  );
  return (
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
            ...(items.some((member) => member.sign_on)
              ? [{ title: "Single sign-on", cell: ({ sign_on }: Member) => (sign_on ? standings[sign_on] : "–") }]
              : []),
            { title: "Added", cell: (member) => formatMoment(member.created_at) },
            { title: "Actions", untitled: true, cell: actions },
          ]}
        />
      )}
    </Loaded>
  );
}

export function Members() {
  const { tenant } = useSession();
  const add = (
    <Opener label="Add a member" icon={UserPlus} variant="primary">
      {(close) => <AddMember onClose={close} />}
    </Opener>
  );
  return (
    <Section title="Members" hint={`They sign in to the tenant ${tenant}.`} action={add}>
      <MemberList />
    </Section>
  );
}
