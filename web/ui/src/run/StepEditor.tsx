import { Play } from "lucide-react";
import { useState } from "react";
import { CodeEditor, languageName } from "../code/Code";
import { Button } from "../design/Button";
import { ErrorNotice } from "../design/Notice";
import { useUnloadWarning } from "../design/unsaved";
import { useAction } from "../design/useAction";

interface StepEditorProps {
  code: string;
  kind: string;
  onRun: (code: string) => Promise<unknown>;
  onClose: () => void;
}

export function StepEditor({ kind, onRun, onClose, ...initial }: StepEditorProps) {
  const [code, setCode] = useState(initial.code);
  useUnloadWarning(code !== initial.code);
  const run = useAction({ mutationFn: () => onRun(code), onSuccess: onClose, meta: { inlineError: true } });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (code.trim()) run.mutate();
      }}
    >
      <CodeEditor label={`${languageName(kind)} code`} language={kind} code={code} onChange={setCode} autoFocus />
      <ErrorNotice error={run.error} />
      <div className="row">
        <span className="grow muted small">Ctrl+Enter runs it, with no model.</span>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="primary" icon={Play} busy={run.isPending} disabled={!code.trim()}>
          Run
        </Button>
      </div>
    </form>
  );
}
