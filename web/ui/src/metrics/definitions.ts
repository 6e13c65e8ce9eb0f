import { useQuery } from "@tanstack/react-query";
import { ApiError, api, byName, refresh, type Schemas } from "../api/client";
import { replacing } from "../api/versions";
import { type Knowledge, knowledgeQuery, knowledgeRoute } from "../knowledge/knowledge";

export type Metric = Schemas["Metric"];
export type Dimension = Schemas["Dimension"];
export type MetricQuery = Schemas["MetricQuery"];
export type Kind = "metric" | "dimension";

/** Any other metric is only advice to the model. */
export function isCompiled(metric: Metric) {
  return Boolean(metric.table || metric.formula);
}

/** JSON with a line for each key. */
export function queryText(query: MetricQuery) {
  const lines = Object.entries(query).map(([key, value]) => `  "${key}": ${JSON.stringify(value)}`);
  return `{\n${lines.join(",\n")}\n}`;
}

export function metricsPath(source: string, metric?: string) {
  return ["/metrics", ...[source, metric].filter((part) => part !== undefined).map(encodeURIComponent)].join("/");
}

export function useKnowledge(source: string) {
  return useQuery({ ...knowledgeQuery(source), select: ({ value }) => value });
}

export async function putKnowledge(source: string, knowledge: Knowledge, etag: string) {
  await api.PUT(knowledgeRoute, { ...byName(source), headers: replacing(etag), body: knowledge });
  await refresh("knowledge", "metric-run", "dependents", "completions");
}

/** Lays a change over the latest knowledge, so that what others saved elsewhere in it is kept. */
export async function changeKnowledge(source: string, change: (stored: Knowledge) => Knowledge) {
  const { value, etag } = await knowledgeQuery(source).queryFn();
  await putKnowledge(source, { ...value, ...change(value) }, etag);
}

interface Replacement<T> {
  /** As it was when the form opened. Absent for a new one. */
  before?: T;
  after: T;
  overwrite?: boolean;
}

/** Refuses to take another definition's name, or to replace one that someone else has changed. */
export function replaced<T extends { name: string }>(stored: T[] | undefined, change: Replacement<T>) {
  const { before, after, overwrite } = change;
  const others = (stored ?? []).filter(({ name }) => name !== before?.name);
  if (others.some(({ name }) => name.toLowerCase() === after.name.toLowerCase())) {
    throw new Error(`There is already a definition called ${after.name}.`);
  }
  const current = stored?.find(({ name }) => name === before?.name);
  if (!overwrite && JSON.stringify(current) !== JSON.stringify(before)) {
    throw new ApiError(412, `Someone else has changed ${before?.name} since you opened it.`);
  }
  return current ? stored?.map((each) => (each === current ? after : each)) : [...others, after];
}

/** A form's values without the fields that were left empty. */
export function withoutBlanks<T extends { name: string }>(typed: T) {
  const tidied = Object.entries(typed).map(([key, value]) => [
    key,
    Array.isArray(value) ? value.map((item) => item.trim()).filter(Boolean) : value,
  ]);
  return {
    ...Object.fromEntries(tidied.filter(([, value]) => value && String(value).trim())),
    name: typed.name.trim(),
  } as T;
}
