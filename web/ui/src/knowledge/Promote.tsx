import { api, byId, refresh, type Schemas } from "../api/client";
import { Code } from "../code/Code";
import { FormDialog, type FormValues } from "../design/Dialog";
import { TextArea } from "../design/Field";
import { toast } from "../design/Toast";
import { queryText } from "../metrics/definitions";

export function PlanCode({ plan }: { plan?: Schemas["Plan"] }) {
  return plan?.steps?.map(({ kind, code = "", query }, index) =>
    query ? (
      <Code key={index} code={queryText(query)} language="javascript" />
    ) : (
      <Code key={index} code={code} language={kind} />
    ),
  );
}

interface PromoteProps {
  runId: string;
  question: string;
  source: string;
  plan: Schemas["Plan"];
  onClose: () => void;
}

/** Shows an admin the code that they are about to approve. */
export function Promote({ runId, question, source, plan, onClose }: PromoteProps) {
  async function promote(value: FormValues) {
    await api.POST("/v1/runs/{id}/promote", { ...byId(runId), body: { question: value("question").trim() } });
    await refresh("knowledge", "runs", "feedback");
    toast(`It is now a verified question of ${source}.`);
  }
  return (
    <FormDialog title="Verify this answer" wide submitLabel="Verify" onClose={onClose} onSubmit={promote}>
      <p className="muted">
        The question and its code join the knowledge of {source}. They guide similar questions, and an answer that runs
        this code unchanged is marked verified.
      </p>
      <TextArea label="The question that this code answers" name="question" rows={1} required defaultValue={question} />
      <PlanCode plan={plan} />
    </FormDialog>
  );
}
