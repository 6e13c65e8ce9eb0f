import { useQuery } from "@tanstack/react-query";
import { allPages, api, body, byName, type Schemas } from "./client";

export type Source = Schemas["Source"];
export type CatalogTable = Schemas["CatalogTable"];

export function useSources() {
  return useQuery({
    queryKey: ["sources"],
    queryFn: () => allPages((query) => body(api.GET("/v1/sources", { params: { query } }))),
  });
}

export function useCatalog(source: string) {
  return useQuery({
    queryKey: ["catalog", source],
    staleTime: 60_000,
    queryFn: async () => (await body(api.GET("/v1/sources/{name}/catalog", byName(source)))).tables,
  });
}

const engineNames: Record<string, string> = {
  postgres: "PostgreSQL",
  postgresql: "PostgreSQL",
  mysql: "MySQL",
  mariadb: "MariaDB",
  trino: "Trino",
  files: "Uploaded files",
};

export function engineName(engine: string) {
  return engineNames[engine] ?? engine;
}

export function sourcePath(name: string) {
  return `/sources/${encodeURIComponent(name)}`;
}
