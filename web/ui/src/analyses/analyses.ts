import { useQuery } from "@tanstack/react-query";
import { allPages, api, body, type Schemas } from "../api/client";

export type Analysis = Schemas["Analysis"];
export type Parameter = Schemas["Parameter"];

export function useAnalyses() {
  return useQuery({
    queryKey: ["analyses"],
    queryFn: () => allPages((query) => body(api.GET("/v1/analyses", { params: { query } }))),
  });
}

export function analysisPath(name: string) {
  return `/analyses/${encodeURIComponent(name)}`;
}

export function titleOf(analysis: Analysis) {
  return analysis.title || analysis.question || analysis.name;
}
