import { api, byName, type Schemas } from "../api/client";
import { replacing, versioned } from "../api/versions";
import { toast } from "../design/Toast";
import type { Analysis } from "./analyses";

/** Puts a changed chart into the plan of a saved analysis, unless its plan is no longer the one on screen. */
export async function keepChart(shown: Analysis, { block, ...hint }: Schemas["ChartEdit"]) {
  const { value: stored, etag } = await versioned(api.GET("/v1/analyses/{name}", byName(shown.name)));
  const { name, title, question, source, parameters, max_age_seconds } = stored;
  const outline = ({ plan }: Analysis) => JSON.stringify([plan?.steps, plan?.show?.map(({ kind }) => kind)]);
  if (outline(stored) !== outline(shown)) throw new Error("Someone has changed this analysis. Reload the page first.");
  const changed =
    block === undefined ? { chart: hint } : { show: stored.plan?.show?.with(block, { ...hint, kind: "chart" }) };
  await api.PUT("/v1/analyses/{name}", {
    ...byName(name),
    headers: replacing(etag),
    body: { title, question, source, parameters, max_age_seconds, plan: { ...stored.plan, ...changed } },
  });
  toast("The chart is saved with the analysis.");
}
