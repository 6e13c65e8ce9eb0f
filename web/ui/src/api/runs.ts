import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { parseExact } from "../values/exact";
import { allPages, api, exactBody, type Page, queries, refresh, type Schemas } from "./client";

export type Run = Schemas["Run"];
export type Step = Schemas["Step"];
export type Plan = NonNullable<Schemas["Plan"]>;
export type Table = NonNullable<Schemas["Table"]>;
export type RunRequest = Schemas["RunRequest"];

export function isActive(run: Run) {
  return run.status === "queued" || run.status === "running";
}

export function useRuns(id: string) {
  return useQuery({
    queryKey: ["runs", id],
    queryFn: () =>
      allPages((query) =>
        exactBody<Page<Run>>(
          api.GET("/v1/conversations/{id}/runs", { params: { path: { id }, query }, parseAs: "text" }),
        ),
      ),
  });
}

export async function startRun(request: RunRequest) {
  await api.POST("/v1/runs", { body: request });
  await refresh("runs", "conversation", "conversations");
}

function updateRun(conversation: string | null, id: string, change: (run: Run) => Run) {
  queries.setQueryData<Run[]>(["runs", conversation], (runs) =>
    runs?.map((run) => (run.id === id ? change(run) : run)),
  );
}

/** Events are replayed from the start after a reload, so a step that has ended never goes back to running. */
function withStep(run: Run, step: Step): Run {
  if (!run.steps.some((known) => known.id === step.id)) return { ...run, steps: [...run.steps, step] };
  if (step.status === "running") return run;
  return { ...run, steps: run.steps.map((known) => (known.id === step.id ? step : known)) };
}

function follow(conversation: string | null, id: string) {
  let events: EventSource;
  let retry = 0;
  function connect() {
    events = new EventSource(`/v1/runs/${id}/events`);
    events.addEventListener("step", (event) => {
      updateRun(conversation, id, (run) => withStep(run, parseExact<Step>(event.data)));
    });
    events.addEventListener("run", (event) => {
      const latest = parseExact<Run>(event.data);
      updateRun(conversation, id, (run) => (isActive(latest) ? { ...run, status: latest.status } : latest));
      if (!isActive(latest)) void refresh("conversation", "files");
    });
    // The browser resumes a dropped stream by itself, but gives up on a refusal such as a proxy's 502.
    events.onerror = () => {
      if (events.readyState !== EventSource.CLOSED) return;
      void refresh("runs");
      retry = window.setTimeout(connect, 2000);
    };
  }
  connect();
  return () => {
    clearTimeout(retry);
    events.close();
  };
}

/** Keeps the cached run up to date while it is active, so live and stored runs are drawn from the same data. */
export function useRunEvents(run: Run) {
  const { conversation, id } = run;
  const active = isActive(run);
  useEffect(() => (active ? follow(conversation, id) : undefined), [active, conversation, id]);
}
