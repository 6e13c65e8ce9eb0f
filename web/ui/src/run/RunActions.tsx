import type { Run } from "../api/runs";
import { CopyButton } from "../design/CopyButton";

export function RunActions({ run }: { run: Run }) {
  return <div className="run-actions">{run.answer && <CopyButton text={run.answer} label="Copy the answer" />}</div>;
}
