import { useEffect } from "react";
import { useBlocker } from "react-router";
import { Button } from "./Button";
import { SaveError } from "./SaveError";
import { confirmDiscard, useUnloadWarning } from "./unsaved";

interface SaveBarProps {
  busy: boolean;
  error: Error | null;
  onDiscard: () => void;
  onOverwrite: () => void;
}

/** Mounted in a form while it has unsaved changes. Leaving the page then asks first. */
export function SaveBar({ busy, error, onDiscard, onOverwrite }: SaveBarProps) {
  const blocker = useBlocker(true);
  useUnloadWarning(true);
  useEffect(() => {
    if (blocker.state !== "blocked") return;
    if (confirmDiscard()) blocker.proceed();
    else blocker.reset();
  }, [blocker]);
  return (
    <div className="card save-bar stack">
      <SaveError error={error} onOverwrite={onOverwrite} />
      <div className="row">
        <span className="grow muted">Unsaved changes</span>
        <Button onClick={onDiscard}>Discard</Button>
        <Button type="submit" variant="primary" busy={busy}>
          Save
        </Button>
      </div>
    </div>
  );
}
