import { Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { api, body, byName, refresh } from "../api/client";
import { Code } from "../code/Code";
import { Button } from "../design/Button";
import { Confirm } from "../design/Confirm";
import { Dialog } from "../design/Dialog";
import { Badge, Notice } from "../design/Notice";
import { Loaded } from "../design/States";
import { useSession } from "../session/session";
import { Page } from "../shell/Page";
import { Dependents } from "../sources/Dependents";
import { EditSkill, SaveSkill, type Skill, useSkills } from "./SaveSkill";

const languages: Record<string, string> = { py: "python", js: "javascript", sh: "shell", sql: "sql" };

function SkillDialog({ skill, onClose }: { skill: Skill; onClose: () => void }) {
  const [editing, setEditing] = useState(false);
  async function remove() {
    await api.DELETE("/v1/skills/{name}", byName(skill.name));
    await refresh("skills");
  }
  if (editing) return <EditSkill name={skill.name} onClose={() => setEditing(false)} />;
  return (
    <Dialog title={skill.name} wide onClose={onClose}>
      <div className="row wrap">
        <p className="notice-text muted">{skill.description}</p>
        {skill.can_change && !skill.builtin && (
          <>
            <Button icon={Pencil} onClick={() => setEditing(true)}>
              Edit
            </Button>
            <Confirm
              verb="Delete"
              what={skill.name}
              showLabel
              onConfirm={remove}
              dependents={
                <Dependents
                  of={["skill", skill.name]}
                  read={() => body(api.GET("/v1/skills/{name}/dependents", byName(skill.name)))}
                />
              }
            >
              The model will no longer be offered it.
            </Confirm>
          </>
        )}
      </div>
      {Object.entries(skill.files).map(([path, text]) => (
        <div key={path} className="field">
          <code>{path}</code>
          <Code code={text} language={languages[path.split(".").at(-1) ?? ""] ?? "text"} />
        </div>
      ))}
    </Dialog>
  );
}

function SkillTile({ skill }: { skill: Skill }) {
  const [open, setOpen] = useState(false);
  return (
    <li>
      <button type="button" className="card tile" onClick={() => setOpen(true)}>
        <span className="row">
          <strong className="clip">{skill.name}</strong>
          {skill.builtin && <Badge>Built in</Badge>}
          {!skill.offered && <Badge tone="warning">Not in use</Badge>}
        </span>
        <span className="muted small">{skill.description}</span>
      </button>
      {open && <SkillDialog skill={skill} onClose={() => setOpen(false)} />}
    </li>
  );
}

export function SkillsPage() {
  const { canRun, service_plan } = useSession();
  const [adding, setAdding] = useState(false);
  const add = canRun && (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      New skill
    </Button>
  );
  return (
    <Page title="Skills" actions={add}>
      <div className="stack">
        <p className="muted">
          A skill is a recipe with optional scripts. The model sees each name and description, and opens one when it
          needs it. Choose Make a skill under an answer to keep a workflow that worked.
        </p>
        {service_plan.sandbox !== "workspace" && (
          <Notice>
            On your service plan the model is offered only skills without scripts. Scripts need the workspace sandbox.
          </Notice>
        )}
        <Loaded query={useSkills()}>
          {(skills) => (
            <ul className="tiles">
              {skills.map((skill) => (
                <SkillTile key={skill.name} skill={skill} />
              ))}
            </ul>
          )}
        </Loaded>
      </div>
      {adding && <SaveSkill onClose={() => setAdding(false)} />}
    </Page>
  );
}
