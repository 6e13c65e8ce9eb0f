import { ApiError } from "../api/client";
import { Button } from "./Button";
import { ErrorNotice, Notice } from "./Notice";

/** Why a save was refused. Where someone else saved first, it offers to save over their work. */
export function SaveError({ error, onOverwrite }: { error: Error | null; onOverwrite: () => void }) {
  if (!(error instanceof ApiError && error.status === 412)) return <ErrorNotice error={error} />;
  return (
    <Notice
      tone="danger"
      title="Someone else saved this first"
      actions={<Button onClick={onOverwrite}>Save over it</Button>}
    >
      Nothing was saved, and what you typed is still here.
    </Notice>
  );
}
