import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body, byName, refresh, type Schemas } from "../api/client";
import { SelectField } from "../design/Field";
import { Badge, ErrorNotice } from "../design/Notice";
import { SaveBar } from "../design/SaveBar";
import { toast } from "../design/Toast";
import { plural } from "../values/format";
import { type Limit, limitGroups, type ServicePlan } from "./limits";

function rounded(value: number | null) {
  if (value && value < 0.01) return "<0.01";
  return value?.toLocaleString("en", value < 100 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 });
}

function Pressure({ pressure, limit }: { pressure?: Schemas["Pressure"]; limit?: number | null }) {
  if (!pressure) return <span className="pressure muted small">Nothing to report</span>;
  const { hits, median, p95, max, samples } = pressure;
  return (
    <span className="pressure muted small">
      <Badge tone={hits > 0 ? "warning" : "neutral"}>{hits > 0 ? `Hit ${plural(hits, "time")}` : "Never hit"}</Badge>
      {max !== null && limit ? (
        <progress aria-label="The highest use, as a share of the limit" value={max} max={limit} />
      ) : null}
      {max !== null && (
        <span title={`From ${plural(samples, "sample")}`}>
          median {rounded(median)} · 95th percentile {rounded(p95)} · highest {rounded(max)}
        </span>
      )}
    </span>
  );
}

export function ServicePlanForm({ name, plan }: { name: string; plan: ServicePlan }) {
  const [edits, setEdits] = useState<Partial<Record<keyof ServicePlan, string>>>();
  const pressure = useQuery({
    queryKey: ["pressure", name],
    queryFn: async () => (await body(api.GET("/v1/admin/plans/{name}/pressure", byName(name)))).items,
  });
  const save = useMutation({
    meta: { inlineError: true },
    mutationFn() {
      const typed = Object.entries(edits ?? {}).map(([field, text]) => [
        field,
        field === "sandbox" ? text : text ? Number(text) : null,
      ]);
      return api.PUT("/v1/admin/plans/{name}", { ...byName(name), body: { ...plan, ...Object.fromEntries(typed) } });
    },
    async onSuccess() {
      await refresh("service-plans", "session", "usage");
      setEdits(undefined);
      toast("Saved. It applies to the next run.");
    },
  });
  const control = (field: keyof ServicePlan) => ({
    value: edits?.[field] ?? plan[field] ?? "",
    onChange: (event: { target: { value: string } }) => setEdits({ ...edits, [field]: event.target.value }),
  });
  const row = ({ field, label, unit, empty }: Limit) => (
    <li key={field} className="limit">
      <label>
        <span>{label}</span>
        <input
          className="input"
          type="number"
          step="any"
          min={0}
          required={!empty}
          placeholder={empty}
          {...control(field)}
        />
        <span className="muted small">{unit}</span>
      </label>
      <Pressure pressure={pressure.data?.find((item) => item.limit === field)} limit={plan[field]} />
    </li>
  );
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate();
      }}
    >
      <ErrorNotice error={pressure.error} />
      <SelectField label="Sandbox" {...control("sandbox")}>
        <option value="analysis">Analysis: Python only, and it can start no program</option>
        <option value="workspace">Workspace: adds shell, JavaScript and document tools</option>
      </SelectField>
      {Object.entries(limitGroups).map(([title, limits]) => (
        <fieldset key={title} className="limits">
          <legend className="eyebrow">{title}</legend>
          <ul className="card">{limits.map(row)}</ul>
        </fieldset>
      ))}
      {edits && <SaveBar busy={save.isPending} error={save.error} onDiscard={() => setEdits(undefined)} />}
    </form>
  );
}
