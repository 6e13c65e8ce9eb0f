import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { allPages, api, body, byName, refresh, type Schemas } from "../api/client";
import type { Run } from "../api/runs";
import { replacing, useVersionToEdit, type Versioned } from "../api/versions";
import { DialogOf, FormDialog, type FormValues } from "../design/Dialog";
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

/** Makes a skill from a run that worked, or from files: those of `stored`, or new ones. */
export function SaveSkill({ run, stored, onClose }: { run?: Run; stored?: Versioned<Skill>; onClose: () => void }) {
  const skill = stored?.value;
  const [name, setName] = useState(skill?.name ?? "");
  const [files, setFiles] = useState(
    Object.entries(skill?.files ?? { "SKILL.md": "" }).map(([path, text]) => ({ path, text })),
  );
  const taken = useSkills().data?.find((other) => other.name === name && !skill);
  const locked = taken && !taken.can_change;
  async function save(value: FormValues, overwrite: boolean) {
    const content = run ? { run: run.id } : { files: Object.fromEntries(files.map(({ path, text }) => [path, text])) };
    const saved = await body(
      api.PUT("/v1/skills/{name}", {
        ...byName(name),
        headers: replacing(stored?.etag, overwrite || Boolean(taken)),
        body: { description: value("description"), ...content },
      }),
    );
    await refresh("skills");
    const unused = saved.offered ? "" : " It has scripts, so the model is not offered it on your service plan.";
    toast(`The skill ${name} is saved.${unused}`);
  }
  return (
    <FormDialog
      title={skill ? `Edit ${skill.name}` : "Make a skill"}
      wide={!run}
      submitLabel={taken ? "Replace" : "Save"}
      disabled={locked}
      onClose={onClose}
      onSubmit={save}
    >
      {run && <p className="muted">The steps that worked become a recipe for other conversations of the tenant.</p>}
      {!skill && (
        <TextField
          label="Name"
          placeholder="monthly-report"
          hint="Small letters, digits, - and _."
          required
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      )}
      {taken && (
        <Notice tone="warning">
          {taken.builtin ? "A built-in skill" : "A skill"} has this name already
          {locked ? ", and you may not replace it." : ", and would be replaced."}
        </Notice>
      )}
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

export function EditSkill({ name, onClose }: { name: string; onClose: () => void }) {
  const stored = useVersionToEdit(["skill", name], () => api.GET("/v1/skills/{name}", byName(name)));
  return (
    <DialogOf query={stored} title={`Edit ${name}`} onClose={onClose}>
      {(version) => <SaveSkill stored={version} onClose={onClose} />}
    </DialogOf>
  );
}
