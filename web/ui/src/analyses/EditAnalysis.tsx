import { useState } from "react";
import { api, byName, refresh } from "../api/client";
import { CodeEditor } from "../code/Code";
import { FormDialog, type FormValues } from "../design/Dialog";
import { EntryList } from "../design/EntryList";
import { TextArea, TextField } from "../design/Field";
import type { Analysis } from "./analyses";

const types = ["text", "integer", "number", "boolean", "date", "timestamp"];

export function EditAnalysis({ analysis, onClose }: { analysis: Analysis; onClose: () => void }) {
  const [steps, setSteps] = useState(analysis.plan?.steps ?? []);
  const [parameters, setParameters] = useState(analysis.parameters);
  async function save(value: FormValues) {
    const body = {
      title: value("title"),
      question: analysis.question,
      source: analysis.source,
      plan: { ...analysis.plan, steps, answer: value("answer") },
      parameters: parameters.map((parameter) => ({
        ...parameter,
        default: parameter.default === "" ? null : parameter.default,
      })),
    };
    await api.PUT("/v1/analyses/{name}", { ...byName(analysis.name), body });
    await refresh("analyses");
  }
  return (
    <FormDialog title={`Edit ${analysis.name}`} wide submitLabel="Save" onClose={onClose} onSubmit={save}>
      <TextField label="Title" name="title" defaultValue={analysis.title} maxLength={200} />
      {steps.map((step, index) => (
        <div key={step.name} className="field">
          <p>
            <code>{step.name}</code> <span className="muted small">{step.purpose}</span>
          </p>
          <CodeEditor
            label={`Code of ${step.name}`}
            language={step.kind}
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
      <section className="stack tight">
        <h3>Parameters</h3>
        <p className="muted small">
          Write <code>:name</code> in SQL and <code>params["name"]</code> in Python. Values are bound, never pasted into
          code.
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
        />
      </section>
    </FormDialog>
  );
}
