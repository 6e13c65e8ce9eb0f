import type { KeyboardEvent } from "react";
import { Button } from "../design/Button";
import { SelectField, TextField } from "../design/Field";
import type { Editing, Hint } from "./hints";

type Choices = [value: string, label: string][];

const stackings: Choices = [
  ["", "None"],
  ["sum", "Stacked"],
  ["share", "Stacked to 100%"],
];

const orders: Choices = [
  ["", "As in the table"],
  ["-y", "Largest first"],
  ["y", "Smallest first"],
  ["x", "A to Z"],
  ["-x", "Z to A"],
];

const overlayLabels = { target: "Target", y2: "Second axis", fit: "Fitted line", low: "Low end", high: "High end" };

interface EditorProps {
  editing: Editing;
  /** What was asked for, which may be ahead of what is drawn. */
  hint: Hint;
  onChange: (hint: Hint) => void;
}

function Measures({ editing: { columns }, hint, onChange }: EditorProps) {
  const y = hint.y ?? "";
  const drawn = columns.some(({ name }) => name === y) ? [y] : y.split(", ").filter(Boolean);
  function toggle(name: string) {
    const next = drawn.includes(name) ? drawn.filter((other) => other !== name) : [...drawn, name];
    if (next.length > 0) onChange({ ...hint, y: next.join(", ") });
  }
  const offered = columns.filter(({ name, role }) => drawn.includes(name) || (role === "measure" && name !== hint.x));
  if (offered.length < 2) return null;
  return (
    <fieldset className="chart-measures">
      <legend>Values</legend>
      {offered.map(({ name, title }) => (
        <Button key={name} variant="quiet" aria-pressed={drawn.includes(name)} onClick={() => toggle(name)}>
          {title}
        </Button>
      ))}
    </fieldset>
  );
}

/** The keys of a hint that the drawn mark takes. */
export function ChartEditor({ editing, hint, onChange }: EditorProps) {
  const { columns, keys, mark } = editing;
  const isHeatMap = mark === "heatmap";
  const columnsOf = (blank: string, wanted: (role: string) => boolean = () => true): Choices => [
    ["", blank],
    ...columns.filter(({ role }) => wanted(role)).map(({ name, title }): Choices[number] => [name, title]),
  ];
  const measures = columnsOf("None", (role) => role === "measure");
  const groups = columnsOf("None", (role) => role !== "measure");

  const choice = (key: keyof Hint, label: string, choices: Choices) => (
    <SelectField
      key={key}
      label={label}
      value={hint[key] ?? ""}
      onChange={(event) => onChange({ ...hint, [key]: event.target.value })}
    >
      {choices.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </SelectField>
  );
  function typed(key: "title" | "format", label: string, placeholder: string) {
    const commit = ({ currentTarget: { value } }: { currentTarget: HTMLInputElement }) =>
      value !== (hint[key] ?? "") && onChange({ ...hint, [key]: value });
    return (
      <TextField
        label={label}
        placeholder={placeholder}
        maxLength={200}
        defaultValue={hint[key]}
        onBlur={commit}
        onKeyDown={(event: KeyboardEvent<HTMLInputElement>) => event.key === "Enter" && commit(event)}
      />
    );
  }

  return (
    <fieldset className="chart-editor" aria-label="Chart settings">
      <div className="chart-title-field">{typed("title", "Title", "Named after its columns")}</div>
      {mark !== "number" && choice("x", isHeatMap ? "Columns" : "Along", columnsOf("Automatic"))}
      {isHeatMap && choice("y", "Rows", columnsOf("Automatic"))}
      {(isHeatMap || keys.includes("color")) && choice("color", "Colour by", columnsOf("Automatic"))}
      {keys.includes("stack") && choice("stack", "Stacking", stackings)}
      {keys.includes("sort") && choice("sort", "Sort", orders)}
      {keys.includes("facet") && groups.length > 2 && choice("facet", "A chart for each", groups)}
      {measures.length > 2 &&
        (Object.entries(overlayLabels) as [keyof Hint, string][])
          .filter(([key]) => keys.includes(key))
          .map(([key, label]) => choice(key, label, measures))}
      {typed("format", "Number format", "$,.0f or .1%")}
      {!isHeatMap && <Measures editing={editing} hint={hint} onChange={onChange} />}
    </fieldset>
  );
}
