import { useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { Navigate, useParams } from "react-router";
import { ApiError } from "../api/client";
import { type Run, readRun, useFollowed } from "../api/runs";
import { Empty, Loaded } from "../design/States";
import { Page } from "../shell/Page";
import { RunActions } from "./RunActions";
import { Question, RunView } from "./RunView";

function Followed({ started }: { started: Run }) {
  const run = useFollowed(started);
  if (run.conversation) return <Navigate to={`/c/${run.conversation}`} replace />;
  return (
    <div className="stack">
      <Question run={run} />
      <RunView run={run} />
      {run.status === "succeeded" && <RunActions run={run} mine={false} />}
    </div>
  );
}

/** A run by itself, which is where an agent's link leads. */
export function RunPage() {
  const { id = "" } = useParams();
  const run = useQuery({ queryKey: ["run", id], queryFn: ({ signal }) => readRun(id, signal) });
  return (
    <Page title="Run">
      {run.error instanceof ApiError && run.error.status === 404 ? (
        <Empty icon={SearchX} title="This run is not yours, or is gone">
          A run opens only for whoever started it. Give your agent a personal key, and its runs are yours.
        </Empty>
      ) : (
        <Loaded query={run}>{(started) => <Followed key={started.id} started={started} />}</Loaded>
      )}
    </Page>
  );
}
