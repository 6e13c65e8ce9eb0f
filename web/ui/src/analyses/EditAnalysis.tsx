import { useState } from "react";
import { api, byName, refresh } from "../api/client";
import type { Plan } from "../api/runs";
import { replacing, useVersionToEdit, type Versioned } from "../api/versions";
import { CodeEditor } from "../code/Code";
import { DialogOf, FormDialog, type FormValues } from "../design/Dialog";
import { EntryList } from "../design/EntryList";
import { Switch, TextArea, TextField } from "../design/Field";
import { queryText } from "../metrics/definitions";
import type { Analysis, Parameter } from "./analyses";
import { isOptional } from "./parameters";

const types = ["text", "integer", "number", "boolean", "date", "timestamp"];

type PlanStep = NonNullable<Plan["steps"]>[number];

/** A query of metrics is edited as JSON. */
function asTyped(step: PlanStep) {
  return { ...step, code: step.query ? queryText(step.query) : (step.code ?? "") };
}

function asPlanned({ code, ...step }: ReturnType<typeof asTyped>): PlanStep {
  if (!step.query) return { ...step, code };
  try {
    return { ...step, query: JSON.parse(code) };
  } catch (cause) {
    throw new Error(`The query of ${step.name} is not JSON: ${(cause as Error).message}`);
  }
}

function Form({ value: analysis, etag, onClose }: Versioned<Analysis> & { onClose: () => void }) {
  const [steps, setSteps] = useState(() => (analysis.plan?.steps ?? []).map(asTyped));
  const show = analysis.plan?.show;
  const [parameters, setParameters] = useState(analysis.parameters);
  /** An empty box means no default, unless the analysis came with empty text as one. */
  function withoutEmptyDefault(parameter: Parameter) {
    const cameEmpty = analysis.parameters.some((old) => old.name === parameter.name && old.default === "");
    return parameter.default === "" && !cameEmpty ? { ...parameter, default: undefined } : parameter;
  }
  async function save(value: FormValues, overwrite: boolean) {
    const odd = parameters.find(({ name }) => !/^[A-Za-z_]\w*$/.test(name));
    if (odd) throw new Error(`“${odd.name}” cannot name a parameter. Use a to z, digits and _, with no digit first.`);
    const body = {
      title: value("title"),
      question: analysis.question,
      source: analysis.source,
      max_age_seconds: Number(value("max_age")),
      plan: {
        ...analysis.plan,
        steps: steps.map(asPlanned),
        answer: value("answer"),
        show: show?.map((block, index) => (block.kind === "text" ? { ...block, text: value(`text${index}`) } : block)),
      },
      parameters: parameters.map(withoutEmptyDefault),
    };
    await api.PUT("/v1/analyses/{name}", { ...byName(analysis.name), headers: replacing(etag, overwrite), body });
    await refresh("analyses");
  }
  return (
    <FormDialog title={`Edit ${analysis.name}`} wide submitLabel="Save" onClose={onClose} onSubmit={save}>
      <TextField label="Title" name="title" defaultValue={analysis.title} maxLength={200} />
      {steps.map((step, index) => (
        <div key={index} className="field">
          <p>
            <code>{step.name}</code> <span className="muted small">{step.purpose}</span>
          </p>
          <CodeEditor
            label={`Code of ${step.name}`}
            language={step.query ? "javascript" : step.kind}
            code={step.code}
            onChange={(code) => setSteps(steps.with(index, { ...step, code }))}
          />
        </div>
      ))}
      <TextArea
        label="Answer"
        name="answer"
        hint="{{step.column}} stands for a cell of a step's table."
        defaultValue={analysis.plan?.answer}
      />
      {show?.map(
        ({ kind, text }, index) =>
          kind === "text" && (
            <TextArea
              key={index}
              label={`Text of block ${index + 1}`}
              name={`text${index}`}
              required
              defaultValue={text}
            />
          ),
      )}
      <TextField
        label="Seconds for which other tools get the same result again"
        hint="With 0, each request runs it afresh."
        name="max_age"
        type="number"
        min={0}
        defaultValue={analysis.max_age_seconds}
      />
      <section className="stack tight">
        <h3>Parameters</h3>
        <p className="muted small">
          Write <code>:name</code> in SQL and <code>params["name"]</code> in Python. Values are bound, never pasted into
          code. One with no default must be given at each run.
        </p>
        <EntryList
          noun="parameter"
          entries={parameters}
          onChange={setParameters}
          fields={[
            { key: "name", label: "Name", shape: "name" },
            { key: "type", label: "Type", options: types },
            { key: "default", label: "Default" },
          ]}
        >
          {(parameter, change) =>
            (parameter.default ?? "") === "" && (
              <Switch
                label="Optional: runs as NULL"
                checked={isOptional(parameter)}
                onChange={(event) => change({ ...parameter, default: event.target.checked ? null : undefined })}
              />
            )
          }
        </EntryList>
      </section>
    </FormDialog>
  );
}

export function EditAnalysis({ name, onClose }: { name: string; onClose: () => void }) {
  const stored = useVersionToEdit(["analysis", name], () => api.GET("/v1/analyses/{name}", byName(name)));
  return (
    <DialogOf query={stored} title={`Edit ${name}`} onClose={onClose}>
      {(version) => <Form {...version} onClose={onClose} />}
    </DialogOf>
  );
}
