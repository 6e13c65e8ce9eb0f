import { type Analysis, type Parameter, titleOf, useAnalyses } from "../analyses/analyses";
import { ParameterField } from "../analyses/ParameterForm";
import { useSources } from "../api/sources";
import type { FormValues } from "../design/Dialog";
import { Options, SelectField, Switch, TextField } from "../design/Field";
import { isCompiled, useKnowledge } from "../metrics/definitions";
import { useReports } from "../reports/reports";
import { humanize } from "../values/format";
import type { Schedule, Subject } from "./schedules";

/** `when` is undefined unless the schedule is an alert on a condition. */
export type Sending = Subject & Pick<Schedule, "when">;

interface Props {
  sending: Sending;
  onChange: (sending: Sending) => void;
}

function MetricFields({ sending: { unusual = { source: "", metric: "" } }, onChange }: Props) {
  const knowledge = useKnowledge(unusual.source).data;
  const metrics = knowledge?.metrics?.filter((metric) => isCompiled(metric) && !metric.hidden);
  const names = new Set([unusual.metric, ...(metrics ?? []).map(({ name }) => name)]);
  const filters = unusual.where?.map(({ field, op, value }) => `${field} ${op} ${value ?? ""}`).join(" and ");
  return (
    <>
      <div className="fields">
        <SelectField
          label="Metric"
          required
          hint={metrics?.length === 0 ? "This source has no metrics yet." : filters && `Where ${filters}`}
          value={unusual.metric}
          onChange={(event) => onChange({ unusual: { ...unusual, metric: event.target.value } })}
        >
          <Options values={[...names]} />
        </SelectField>
        <SelectField
          label="Look at"
          value={unusual.period ?? "day"}
          onChange={(event) => onChange({ unusual: { ...unusual, period: event.target.value } })}
        >
          <option value="day">Yesterday</option>
          <option value="week">Last week</option>
          <option value="month">Last month</option>
        </SelectField>
      </div>
      <p className="muted small">
        It sends when the figure is out of line with its trend and season, and says where the change lies.
      </p>
    </>
  );
}

function ConditionFields({ analysis, sending, onChange }: Props & { analysis: Analysis }) {
  const { steps, answer = "" } = analysis.plan ?? {};
  const step = steps?.at(-1)?.name;
  const cell = /\{\{\s*(\w+\.\w+)/.exec(answer)?.[1] ?? `${step}.column`;
  return (
    <>
      <Switch
        label="Only when a condition turns true"
        hint="It then stays quiet until the condition has been false again."
        checked={sending.when !== undefined}
        onChange={(event) => onChange({ ...sending, when: event.target.checked ? "" : undefined })}
      />
      {sending.when !== undefined && (
        <TextField
          label="Condition"
          className="input mono"
          required
          spellCheck={false}
          hint={`Such as “${cell} < 10”, or “len ${step} > 0” for any rows. Join several with “and” or “or”.`}
          value={sending.when}
          onChange={(event) => onChange({ ...sending, when: event.target.value })}
        />
      )}
    </>
  );
}

/** The parameters of what is sent. They are undefined until that has loaded. */
export function useParameters({ report, analysis }: Subject): Parameter[] | undefined {
  const [reports, analyses] = [useReports().data, useAnalyses().data];
  return (reports?.find(({ name }) => name === report) ?? analyses?.find(({ name }) => name === analysis))?.parameters;
}

/** One that is left empty or at its default is not kept, so it follows that default when it changes. */
export function paramsOf(parameters: Parameter[], value: FormValues) {
  const set = parameters.filter(({ name, default: usual }) => !["", String(usual)].includes(value(name)));
  return Object.fromEntries(set.map(({ name }) => [name, value(name)]));
}

function ParameterFields({ sending }: { sending: Sending }) {
  const parameters = useParameters(sending) ?? [];
  if (parameters.length === 0) return null;
  return (
    <div className="fields">
      {parameters.map((parameter) => (
        <ParameterField
          key={parameter.name}
          parameter={parameter}
          label={humanize(parameter.name)}
          required={false}
          defaultValue={String(sending.params?.[parameter.name] ?? parameter.default ?? "")}
        />
      ))}
    </div>
  );
}

function choiceOf({ report, analysis, unusual }: Subject) {
  if (unusual) return `unusual:${unusual.source}`;
  return report ? `report:${report}` : analysis ? `analysis:${analysis}` : "";
}

function chosen(choice: string): Sending {
  const [kind = "", name = ""] = choice.split(":");
  return kind === "unusual" ? { unusual: { source: name, metric: "" } } : { [kind]: name };
}

export function SubjectFields(props: Props) {
  const { sending, onChange } = props;
  const reports = useReports().data ?? [];
  const analyses = useAnalyses().data ?? [];
  const sources = useSources().data ?? [];
  const analysis = analyses.find(({ name }) => name === sending.analysis);
  const groups = {
    Reports: reports.map(({ name, title }) => [`report:${name}`, title]),
    "Saved analyses": analyses.map((saved) => [`analysis:${saved.name}`, titleOf(saved)]),
    "When a metric is unusual": sources.map(({ name }) => [`unusual:${name}`, `An unusual metric of ${name}`]),
  };
  return (
    <>
      <SelectField label="Send" required value={choiceOf(sending)} onChange={(e) => onChange(chosen(e.target.value))}>
        <option value="">Choose…</option>
        {Object.entries(groups)
          .filter(([, choices]) => choices.length > 0)
          .map(([label, choices]) => (
            <optgroup key={label} label={label}>
              {choices.map(([value, title]) => (
                <option key={value} value={value}>
                  {title}
                </option>
              ))}
            </optgroup>
          ))}
      </SelectField>
      <ParameterFields key={choiceOf(sending)} sending={sending} />
      {sending.unusual && <MetricFields {...props} />}
      {analysis && <ConditionFields analysis={analysis} {...props} />}
    </>
  );
}
