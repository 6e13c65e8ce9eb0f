import { api, byName, type Schemas } from "../api/client";
import { versioned } from "../api/versions";

export type Knowledge = Schemas["Knowledge"];

export const knowledgeRoute = "/v1/sources/{name}/knowledge";

export function knowledgeQuery(source: string) {
  return { queryKey: ["knowledge", source], queryFn: () => versioned(api.GET(knowledgeRoute, byName(source))) };
}
