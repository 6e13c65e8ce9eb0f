import { useQuery } from "@tanstack/react-query";
import { api, body, byName, refresh, type Schemas } from "../api/client";
import { versioned } from "../api/versions";
import { Options, SelectField } from "../design/Field";
import { Badge, ErrorNotice } from "../design/Notice";
import { SaveBar } from "../design/SaveBar";
import { Loaded } from "../design/States";
import { toast } from "../design/Toast";
import { useEdits } from "../design/useEdits";
import { plural } from "../values/format";
import { useModels } from "./connectedModels";
import { type Limit, limitGroups, type ServicePlan, withLabel } from "./limits";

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

const route = "/v1/admin/plans/{name}";

/** The text of the fields that were edited. */
type Edits = Partial<Record<keyof ServicePlan, string>>;

function typed(edits: Edits): ServicePlan {
  const limitOf = (text: string) => (text ? Number(text) : null);
  return Object.fromEntries(
    Object.entries(edits).map(([field, text]) => [
      field,
      field === "sandbox" || field === "model" ? text : limitOf(text),
    ]),
  );
}

export function ServicePlanForm({ name }: { name: string }) {
  const models = useModels();
  const pressure = useQuery({
    queryKey: ["pressure", name],
    queryFn: async () => (await body(api.GET("/v1/admin/plans/{name}/pressure", byName(name)))).items,
  });
  const { stored, edits, edit, save, bar } = useEdits({
    queryKey: ["service-plan", name],
    queryFn: () => versioned(api.GET(route, byName(name))),
    async write(base, changed: Edits, headers) {
      await api.PUT(route, { ...byName(name), headers, body: { ...base, ...typed(changed) } });
      await refresh("service-plans", "session", "usage", "skills", "models");
      toast("Saved. It applies to the next run.");
    },
  });
  const plan = stored.data?.value;
  if (!plan) return <Loaded query={stored}>{() => null}</Loaded>;
  const control = (field: keyof ServicePlan) => ({
    value: edits?.[field] ?? plan[field] ?? "",
    onChange: (event: { target: { value: string } }) => edit({ [field]: event.target.value }),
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
        save();
      }}
    >
      <ErrorNotice error={pressure.error ?? models.error} />
      <SelectField label="Model" {...control("model")}>
        <option value="">The default model</option>
        <Options values={models.data?.map((model) => model.name ?? "") ?? []} />
      </SelectField>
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
      {edits && <SaveBar {...bar} error={withLabel(bar.error)} />}
    </form>
  );
}
