import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../design/Button";
import { valuesOf } from "../design/Dialog";
import { Options, SelectField, TextField } from "../design/Field";
import type { Parameter } from "./analyses";
import { DateField } from "./DateField";
import { isOptional, isRequired } from "./parameters";

/** Parameters' values as text, which the server reads by their declared types. One that is left out takes its default. */
export type Values = Record<string, string>;

const inputs: Record<string, { type: string; step?: string; placeholder?: string }> = {
  integer: { type: "number" },
  number: { type: "number", step: "any" },
  timestamp: { type: "text", placeholder: "2024-02-29T18:00:00Z" },
};

interface ParameterFieldProps {
  parameter: Parameter;
  label?: string;
  defaultValue?: string;
  required?: boolean;
  placeholder?: string;
}

export function ParameterField({ parameter, placeholder, ...own }: ParameterFieldProps) {
  const { name, type } = parameter;
  const field = {
    label: isOptional(parameter) ? `${name} (optional)` : name,
    name,
    defaultValue: String(parameter.default ?? ""),
    required: type === "text" ? isRequired(parameter) : !isOptional(parameter),
    ...own,
  };
  if (type === "date") return <DateField {...field} />;
  if (type !== "boolean") return <TextField {...field} placeholder={placeholder} {...inputs[type]} />;
  return (
    <SelectField {...field}>
      <Options values={field.defaultValue && !placeholder ? ["true", "false"] : ["", "true", "false"]} />
    </SelectField>
  );
}

interface ParameterFormProps {
  parameters: Parameter[];
  busy: boolean;
  onRun: (values: Values) => void;
  /** The heading beside the fields. */
  children: ReactNode;
}

export function ParameterForm({ parameters, busy, onRun, children }: ParameterFormProps) {
  return (
    <>
      <form
        className="parameter-form"
        onSubmit={(event) => {
          event.preventDefault();
          const value = valuesOf(event.currentTarget);
          const given = parameters.filter((parameter) => value(parameter.name) !== "" || !isOptional(parameter));
          onRun(Object.fromEntries(given.map(({ name }) => [name, value(name)])));
        }}
      >
        <div className="grow">{children}</div>
        {parameters.map((parameter) => (
          <ParameterField key={parameter.name} parameter={parameter} />
        ))}
        <Button type="submit" icon={Play} busy={busy}>
          Run
        </Button>
      </form>
      {parameters.some(isOptional) && (
        <p className="muted small">An optional parameter that is left empty runs as NULL.</p>
      )}
    </>
  );
}
