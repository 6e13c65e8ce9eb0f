import { Plus } from "lucide-react";
import { useState } from "react";
import { type Analysis, titleOf, useAnalyses } from "../analyses/analyses";
import { ParameterField } from "../analyses/ParameterForm";
import { isOptional } from "../analyses/parameters";
import { Dialog, FormDialog, type FormValues } from "../design/Dialog";
import { SearchBox, SelectField, Switch, TextField } from "../design/Field";
import { Badge } from "../design/Notice";
import { Loaded } from "../design/States";
import { useAction } from "../design/useAction";
import { columnTitle } from "../values/format";
import { type Width, widthNames, widths } from "./handles";
import { appendTo, type Item, type Report } from "./reports";

/** Stays open, so that several can be added in turn. */
export function AddParts({ report, onClose }: { report: Report; onClose: () => void }) {
  const [search, setSearch] = useState("");
  const add = useAction({ mutationFn: (analysis: string) => appendTo(report.name, { analysis }) });
  const matches = ({ name, title, question }: Analysis) =>
    `${name} ${title} ${question}`.toLowerCase().includes(search.trim().toLowerCase());
  return (
    <Dialog title="Add saved analyses" onClose={onClose}>
      <SearchBox label="Search analyses" value={search} onChange={setSearch} />
      <Loaded query={useAnalyses()}>
        {(analyses) => (
          <ul className="analysis-choices">
            {analyses.filter(matches).map((analysis) => (
              <li key={analysis.name}>
                <button type="button" className="menu-item" onClick={() => add.mutate(analysis.name)}>
                  <Plus aria-hidden />
                  <span className="grow clip">{titleOf(analysis)}</span>
                  {report.items.some((item) => item.analysis === analysis.name) && <Badge tone="good">Added</Badge>}
                </button>
              </li>
            ))}
            {!analyses.some(matches) && <li className="muted">No saved analysis matches that.</li>}
          </ul>
        )}
      </Loaded>
    </Dialog>
  );
}

interface PartSettingsProps {
  item: Item;
  onSave: (item: Item, overwrite: boolean) => Promise<unknown>;
  onClose: () => void;
}

export function PartSettings({ item, onSave, onClose }: PartSettingsProps) {
  const analysis = useAnalyses().data?.find(({ name }) => name === item.analysis);
  const [fixed, setFixed] = useState(Object.keys(item.params ?? {}));
  // The form's own fields have a hyphen, which no parameter's name can have.
  function save(value: FormValues, overwrite: boolean) {
    const own = analysis?.parameters
      .filter(({ name }) => fixed.includes(name))
      .map((parameter) => [parameter.name, value(parameter.name) || (isOptional(parameter) ? null : "")]);
    return onSave(
      {
        ...item,
        title: value("part-title").trim(),
        width: Number(value("part-width")) as Width,
        params: own ? Object.fromEntries(own) : item.params,
        follows: item.follows.filter((name) => !fixed.includes(name)),
      },
      overwrite,
    );
  }
  return (
    <FormDialog title={item.heading} submitLabel="Save" onClose={onClose} onSubmit={save}>
      <TextField
        label="Title"
        name="part-title"
        maxLength={200}
        placeholder={analysis && titleOf(analysis)}
        defaultValue={item.title}
      />
      <SelectField label="Width" name="part-width" defaultValue={item.width}>
        {widths.map((width) => (
          <option key={width} value={width}>
            {widthNames[width]}
          </option>
        ))}
      </SelectField>
      {analysis?.parameters.map((parameter) => (
        <div key={parameter.name} className="stack tight">
          <Switch
            label={`Fix “${columnTitle(parameter.name)}” for this part`}
            hint="It then ignores the report's filter of that name."
            checked={fixed.includes(parameter.name)}
            onChange={({ target }) =>
              setFixed(target.checked ? [...fixed, parameter.name] : fixed.filter((name) => name !== parameter.name))
            }
          />
          {fixed.includes(parameter.name) && (
            <ParameterField
              parameter={parameter}
              label={columnTitle(parameter.name)}
              defaultValue={String(item.params?.[parameter.name] ?? parameter.default ?? "")}
            />
          )}
        </div>
      ))}
    </FormDialog>
  );
}
