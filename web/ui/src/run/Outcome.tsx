import { RunAnswer } from "../answer/RunAnswer";
import { isActive, type Run, useFollowed } from "../api/runs";
import { Skeleton } from "../design/States";
import { Unfinished } from "./Unfinished";

/** A run that stands alone, followed until it has something to show. */
export function Outcome({ started }: { started: Run }) {
  const run = useFollowed(started);
  if (isActive(run)) return <Skeleton />;
  return run.status === "succeeded" ? <RunAnswer run={run} /> : <Unfinished run={run} />;
}
