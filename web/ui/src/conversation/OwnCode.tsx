import { useState } from "react";
import { languageName } from "../code/Code";
import { Dialog } from "../design/Dialog";
import { TextField } from "../design/Field";
import { StepEditor } from "../run/StepEditor";
import { useSession } from "../session/session";
import type { Asker } from "./useAsk";

/** Runs one step that the analyst writes. Later questions can build on its table. */
export function OwnCode({ asker, onClose }: { asker: Asker; onClose: () => void }) {
  const { service_plan } = useSession();
  const kinds = ["sql", "python", ...(service_plan.sandbox === "workspace" ? ["shell", "javascript"] : [])];
  const [kind, setKind] = useState("sql");
  const [inputs, setInputs] = useState("");
  function run(code: string) {
    const purpose = `Your ${languageName(kind)}`;
    const step = {
      name: `my_${kind}`,
      kind,
      purpose,
      code,
      inputs: kind === "sql" ? [] : (inputs.match(/[^\s,]+/g) ?? []),
    };
    return asker.ask({ title: code.trim().split("\n")[0]?.slice(0, 80), plan: { steps: [step] } });
  }
  return (
    <Dialog title="Write a step" wide onClose={onClose}>
      <div className="tabs">
        {kinds.map((option) => (
          <button key={option} type="button" aria-pressed={option === kind} onClick={() => setKind(option)}>
            {languageName(option)}
          </button>
        ))}
      </div>
      {kind !== "sql" && (
        <TextField
          label="Inputs"
          hint="Names of earlier steps, separated by commas. In Python each is a DataFrame."
          value={inputs}
          onChange={(event) => setInputs(event.target.value)}
        />
      )}
      <StepEditor code="" kind={kind} onRun={run} onClose={onClose} />
    </Dialog>
  );
}
