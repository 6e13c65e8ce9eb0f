import { useQueries, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { ApiError, allPages, api, exactBody, type Page, queries, refresh, type Schemas } from "./client";

export type Run = Schemas["Run"];
export type Step = Schemas["Step"];
export type Block = Schemas["Block"];
export type Plan = NonNullable<Schemas["Plan"]>;
export type Table = NonNullable<Schemas["Table"]>;
export type RunRequest = Schemas["RunRequest"];

/** Bounds the rows that come with each step. A table fetches the rest as they are needed. */
export const preview = { preview_kb: 64 };

export function isActive(run: Run) {
  return run.status === "queued" || run.status === "running";
}

/** Whether a kind of step runs on a source, rather than in the sandbox. */
export function isQuery(kind: string) {
  return kind === "sql" || kind === "metrics" || kind === "explain";
}

export function useRuns(id: string) {
  return useQuery({
    queryKey: ["runs", id],
    queryFn: () =>
      allPages((query) =>
        exactBody<Page<Run>>(
          api.GET("/v1/conversations/{id}/runs", {
            params: { path: { id }, query: { ...query, ...preview } },
            parseAs: "text",
          }),
        ),
      ),
  });
}

export async function startRun(request: RunRequest) {
  await api.POST("/v1/runs", { params: { query: preview }, body: request });
  await refresh("runs", "conversation", "conversations");
}

/** Reruns a run's working steps with new code for one of them. */
export async function editStep(run: Run, step: Step, code: string) {
  await api.POST("/v1/runs/{id}/steps/{name}/edit", {
    params: { path: { id: run.id, name: step.id } },
    body: { code },
  });
  await refresh("runs", "conversation", "conversations");
}

/** Stores a change to one of a run's charts, in the run and in its plan. */
export async function editChart(run: Run, edit: Schemas["ChartEdit"]) {
  const params = { path: { id: run.id }, query: preview };
  putInConversation(await exactBody<Run>(api.PUT("/v1/runs/{id}/chart", { params, body: edit, parseAs: "text" })));
}

function putInConversation(run: Run) {
  queries.setQueryData<Run[]>(["runs", run.conversation], (runs) =>
    runs?.map((other) => (other.id === run.id ? run : other)),
  );
}

/** The steps of the runs that Reword replaced. A conversation does not list them, but an answer may rest on them. */
export function useReplacedSteps(runs: Run[]) {
  async function stepsOf(id: string | null | undefined): Promise<Step[]> {
    if (!id) return [];
    const run = await readRun(id);
    return [...(await stepsOf(run.replaces)), ...run.steps];
  }
  return useQueries({
    queries: runs
      .filter((run) => run.replaces)
      .map(({ replaces }) => ({
        queryKey: ["replaced-steps", replaces],
        staleTime: Number.POSITIVE_INFINITY,
        queryFn: () => stepsOf(replaces),
      })),
  }).flatMap(({ data }) => data ?? []);
}

export function readRun(id: string, signal?: AbortSignal) {
  return exactBody<Run>(
    api.GET("/v1/runs/{id}", { params: { path: { id }, query: preview }, parseAs: "text", signal }),
  );
}

/** Most runs are short, so the first readings come quickly. */
export function pauseAfter(readings: number) {
  return Math.min(1000, 100 + 50 * readings);
}

/**
 * Gives the latest reading of a run, which it repeats while the run is active. The last goes into its conversation's list.
 * The event stream would hold a connection, and over HTTP/1.1 a browser has six for all its tabs: six running
 * questions would leave none for Stop. A tab that is out of view reads nothing until it is shown again.
 */
export function useFollowed(run: Run) {
  const followed = useQuery<Run>({
    queryKey: ["followed-run", run.id],
    enabled: isActive(run),
    staleTime: 0,
    gcTime: 0,
    retry: false,
    refetchInterval({ state: { data, error, dataUpdateCount, errorUpdateCount } }) {
      const refused = error instanceof ApiError && error.status < 500;
      return refused || (data && !isActive(data)) ? false : pauseAfter(dataUpdateCount + errorUpdateCount);
    },
    async queryFn({ signal }) {
      const latest = await readRun(run.id, signal);
      if (!isActive(latest)) void refresh("conversation", "files");
      return latest;
    },
  });
  const latest = isActive(run) ? followed.data : undefined;
  useEffect(() => {
    if (latest && !isActive(latest)) putInConversation(latest);
  }, [latest]);
  return latest ?? run;
}
