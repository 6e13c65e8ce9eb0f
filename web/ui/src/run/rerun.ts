import type { Run, RunRequest, Step } from "../api/runs";

/**
 * The request that reruns a run's working steps with one of them edited. A step that is not among them runs alone.
 * The answer's wording is left out: it was written for the old code, and could now be false.
 */
export function editedRun(run: Run, step: Step, code: string): RunRequest {
  const { name, kind, purpose, inputs, source } = step;
  const edited = { name, kind, purpose, inputs, source, code };
  const working = run.plan?.steps ?? [];
  const steps = working.some((other) => other.name === name)
    ? working.map((other) => (other.name === name ? edited : other))
    : [edited];
  const chart = steps.some((other) => other.name === run.plan?.chart?.step) ? run.plan?.chart : undefined;
  return {
    conversation: run.conversation,
    source: run.source || undefined,
    params: run.params,
    title: `Edited: ${purpose || name}`.slice(0, 200),
    chart: run.chart ? true : undefined,
    plan: { steps, chart },
  };
}
