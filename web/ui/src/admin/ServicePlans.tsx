import { useQuery } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import { useSearchParams } from "react-router";
import { allPages, api, body, byName, refresh } from "../api/client";
import { replacing } from "../api/versions";
import { Confirm } from "../design/Confirm";
import { FormDialog, type FormValues } from "../design/Dialog";
import { Options, TextField } from "../design/Field";
import { Opener } from "../design/Opener";
import { Loaded } from "../design/States";
import { Section } from "../shell/Page";
import type { ServicePlan } from "./limits";
import { ServicePlanForm } from "./ServicePlanForm";

export function useServicePlans() {
  return useQuery({
    queryKey: ["service-plans"],
    queryFn: () => allPages((query) => body(api.GET("/v1/admin/plans", { params: { query } }))),
  });
}

function Chosen({ plans }: { plans: ServicePlan[] }) {
  const [address, setAddress] = useSearchParams();
  const names = plans.map((plan) => plan.name ?? "");
  const name = names.find((candidate) => candidate === address.get("plan")) ?? "default";
  const plan = plans[names.indexOf(name)] ?? {};
  async function copy(value: FormValues, overwrite: boolean) {
    if (names.includes(value("name"))) throw new Error(`The plan ${value("name")} exists already.`);
    await api.PUT("/v1/admin/plans/{name}", {
      ...byName(value("name")),
      headers: replacing(undefined, overwrite),
      body: { ...plan, name: value("name") },
    });
    await refresh("service-plans");
    setAddress({ plan: value("name") });
  }
  async function remove() {
    await api.DELETE("/v1/admin/plans/{name}", byName(name));
    await refresh("service-plans");
  }
  const controls = (
    <>
      <select
        className="input compact"
        aria-label="Service plan"
        value={name}
        onChange={(event) => setAddress({ plan: event.target.value })}
      >
        <Options values={names} />
      </select>
      <Opener label="Copy to a new plan" icon={Copy} iconOnly>
        {(close) => (
          <FormDialog title={`Copy ${name} to a new plan`} submitLabel="Copy" onClose={close} onSubmit={copy}>
            <TextField label="Name" name="name" autoComplete="off" required />
          </FormDialog>
        )}
      </Opener>
      {name !== "default" && (
        <Confirm verb="Delete" what={name} onConfirm={remove}>
          A plan can be deleted only while no tenant is on it.
        </Confirm>
      )}
    </>
  );
  return (
    <Section title="Service plans" hint="Beside each limit is its use in the last 30 days." action={controls}>
      <ServicePlanForm key={name} name={name} />
    </Section>
  );
}

export function ServicePlans() {
  return <Loaded query={useServicePlans()}>{(plans) => <Chosen plans={plans} />}</Loaded>;
}
