import { useEffect } from "react";
import { useBlocker } from "react-router";
import { Button } from "./Button";
import { ErrorNotice } from "./Notice";

/** Mounted in a form while it has unsaved changes. Leaving the page then asks first. */
export function SaveBar({ busy, error, onDiscard }: { busy: boolean; error: Error | null; onDiscard: () => void }) {
  const blocker = useBlocker(true);
  useEffect(() => {
    const warn = (event: Event) => event.preventDefault();
    window.addEventListener("beforeunload", warn);
    return () => window.removeEventListener("beforeunload", warn);
  }, []);
  useEffect(() => {
    if (blocker.state !== "blocked") return;
    if (window.confirm("Leave without saving your changes?")) blocker.proceed();
    else blocker.reset();
  }, [blocker]);
  return (
    <div className="card save-bar stack">
      <ErrorNotice error={error} />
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
