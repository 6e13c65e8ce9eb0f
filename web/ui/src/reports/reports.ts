import { useQuery } from "@tanstack/react-query";
import { allPages, api, body, byName, queries, refresh, type Schemas } from "../api/client";
import { replacing, type Versioned, versioned } from "../api/versions";
import { slug } from "../values/format";

export type Report = Schemas["Report"];
export type Item = Schemas["ReportItem"];
export type Layout = Schemas["NewReport"];

export function useReports() {
  return useQuery({
    queryKey: ["reports"],
    queryFn: () => allPages((query) => body(api.GET("/v1/reports", { params: { query } }))),
  });
}

export function readReport(name: string) {
  return versioned(api.GET("/v1/reports/{name}", byName(name)));
}

export function reportPath(name: string) {
  return `/reports/${encodeURIComponent(name)}`;
}

/** What a save sends of a report: none of what the server works out. */
export function layoutOf({ title, description, params, items }: Report) {
  const parts: Schemas["NewReportItem"][] = items.map(({ analysis, title, params, width }) => ({
    analysis,
    title,
    params,
    width,
  }));
  return { title, description, params, items: parts };
}

/** Replaces the version that the ETag names, or without one creates the report. */
export async function saveReport(name: string, layout: Layout, etag?: string): Promise<Versioned<Report>> {
  const saved = await versioned(
    api.PUT("/v1/reports/{name}", { ...byName(name), headers: replacing(etag), body: layout }),
  );
  void refresh("reports");
  return saved;
}

export async function appendTo(name: string, item: Schemas["NewReportItem"]) {
  const { value, etag } = await readReport(name);
  const layout = layoutOf(value);
  queries.setQueryData(["report", name], await saveReport(name, { ...layout, items: [...layout.items, item] }, etag));
}

/** A name made of a title, with a number if need be. */
export function freeName(title: string, fallback: string, taken: { name: string }[]) {
  const base = slug(title) || fallback;
  let name = base;
  for (let number = 2; taken.some((other) => other.name === name); number++) name = `${base}-${number}`;
  return name;
}
