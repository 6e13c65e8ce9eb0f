import { useQuery } from "@tanstack/react-query";
import { Pencil, Plus, UserPlus, Users } from "lucide-react";
import { allPages, api, body, byName, refresh, type Schemas } from "../api/client";
import { Dialog, FormDialog, type FormValues } from "../design/Dialog";
import { Options, SelectField, TextArea, TextField } from "../design/Field";
import { Badge } from "../design/Notice";
import { Opener } from "../design/Opener";
import { Records } from "../design/Records";
import { Loaded } from "../design/States";
import { Section } from "../shell/Page";
import { MakeKey } from "./Keys";
import { AddMember, MemberList } from "./Members";
import { useServicePlans } from "./ServicePlans";

type Tenant = Schemas["Tenant"];

export function useTenants() {
  return useQuery({
    queryKey: ["tenants"],
    queryFn: () => allPages((query) => body(api.GET("/v1/admin/tenants", { params: { query } }))),
  });
}

function TenantDialog({ tenant, onClose }: { tenant?: Tenant; onClose: () => void }) {
  const tenants = useTenants();
  async function save(value: FormValues) {
    const name = tenant?.name ?? value("name");
    if (!tenant && tenants.data?.some((other) => other.name === name))
      throw new Error(`The tenant ${name} exists already.`);
    const change = { plan: value("plan"), allowed_hosts: value("hosts").match(/[^\s,]+/g) ?? [] };
    await api.PUT("/v1/admin/tenants/{name}", { ...byName(name), body: change });
    await refresh("tenants", "session", "usage");
  }
  return (
    <FormDialog
      title={tenant ? `Edit ${tenant.name}` : "Add a tenant"}
      submitLabel="Save"
      onClose={onClose}
      onSubmit={save}
    >
      {!tenant && <TextField label="Name" name="name" autoComplete="off" required />}
      <Loaded query={useServicePlans()}>
        {(plans) => (
          <SelectField label="Service plan" name="plan" defaultValue={tenant?.plan ?? "default"}>
            <Options values={plans.map((plan) => plan.name ?? "")} />
          </SelectField>
        )}
      </Loaded>
      <TextArea
        label="Hosts that its admins may add as sources"
        hint="One a line: db.example.com, *.example.com or *, each with an optional :port, or a CIDR range."
        name="hosts"
        defaultValue={tenant?.allowed_hosts.join("\n")}
      />
    </FormDialog>
  );
}

function TenantActions({ tenant }: { tenant: Tenant }) {
  return (
    <>
      <Opener label={`Members of ${tenant.name}`} icon={Users} iconOnly>
        {(close) => (
          <Dialog title={`Members of ${tenant.name}`} wide onClose={close}>
            <MemberList tenant={tenant.name} />
          </Dialog>
        )}
      </Opener>
      <Opener label={`Add a member to ${tenant.name}`} icon={UserPlus} iconOnly>
        {(close) => <AddMember tenant={tenant.name} onClose={close} />}
      </Opener>
      <MakeKey tenant={tenant.name} />
      <Opener label={`Edit ${tenant.name}`} icon={Pencil} iconOnly>
        {(close) => <TenantDialog tenant={tenant} onClose={close} />}
      </Opener>
    </>
  );
}

export function Tenants() {
  const add = (
    <Opener label="Add a tenant" icon={Plus} variant="primary">
      {(close) => <TenantDialog onClose={close} />}
    </Opener>
  );
  return (
    <Section title="Tenants" hint="Each has its own sources, members and conversations." action={add}>
      <Loaded query={useTenants()}>
        {(items) => (
          <Records
            label="Tenants"
            items={items}
            keyOf={(tenant) => tenant.name}
            columns={[
              { title: "Name", cell: (tenant) => <strong>{tenant.name}</strong> },
              { title: "Service plan", cell: (tenant) => <Badge>{tenant.plan}</Badge> },
              { title: "Allowed hosts", cell: (tenant) => tenant.allowed_hosts.join(", ") || "None" },
              { title: "Actions", untitled: true, cell: (tenant) => <TenantActions tenant={tenant} /> },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
