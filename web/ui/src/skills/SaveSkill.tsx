import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { allPages, api, body, byName, refresh, type Schemas } from "../api/client";
import type { Run } from "../api/runs";
import { FormDialog, type FormValues } from "../design/Dialog";
import { EntryList } from "../design/EntryList";
import { TextArea, TextField } from "../design/Field";
import { Notice } from "../design/Notice";
import { toast } from "../design/Toast";

export type Skill = Schemas["Skill"];

export function useSkills() {
  return useQuery({
    queryKey: ["skills"],
    queryFn: () => allPages((query) => body(api.GET("/v1/skills", { params: { query } }))),
  });
}

/** Makes a skill from a run that worked, or from files: those of `skill`, or new ones. */
export function SaveSkill({ run, skill, onClose }: { run?: Run; skill?: Skill; onClose: () => void }) {
  const [name, setName] = useState(skill?.name ?? "");
  const [files, setFiles] = useState(
    Object.entries(skill?.files ?? { "SKILL.md": "" }).map(([path, text]) => ({ path, text })),
  );
  const taken = useSkills().data?.some((other) => other.name === name && name !== skill?.name);
  async function save(value: FormValues) {
    const content = run ? { run: run.id } : { files: Object.fromEntries(files.map(({ path, text }) => [path, text])) };
    await api.PUT("/v1/skills/{name}", { ...byName(name), body: { description: value("description"), ...content } });
    await refresh("skills");
    toast(`The skill ${name} is saved.`);
  }
  return (
    <FormDialog
      title={skill ? `Edit ${skill.name}` : "Make a skill"}
      wide={!run}
      submitLabel="Save"
      onClose={onClose}
      onSubmit={save}
    >
      {run && (
        <p className="muted">
          The steps that worked become a recipe that the model can use in any conversation of the tenant.
        </p>
      )}
      {!skill && (
        <TextField
          label="Name"
          placeholder="monthly-report"
          required
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      )}
      {taken && <Notice tone="warning">A skill has this name already.</Notice>}
      <TextArea
        label="When should the model use it?"
        name="description"
        required
        maxLength={500}
        defaultValue={skill?.description ?? run?.question.slice(0, 500)}
      />
      {!run && (
        <section>
          <EntryList
            noun="file"
            entries={files}
            onChange={setFiles}
            fields={[
              { key: "path", label: "Path", shape: "name" },
              { key: "text", label: "Content", shape: "code" },
            ]}
          />
        </section>
      )}
    </FormDialog>
  );
}
