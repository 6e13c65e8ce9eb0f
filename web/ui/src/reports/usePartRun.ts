import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Values } from "../analyses/ParameterForm";
import { isRequired } from "../analyses/parameters";
import { api, exactBody } from "../api/client";
import { isActive, pauseAfter, preview, type Run, readRun } from "../api/runs";
import type { Item, Report } from "./reports";

/** An item's own values and those of the filters that it follows, or undefined while a filter that it needs is not set. */
export function argumentsOf(item: Item, report: Report, set: Values) {
  const params: Record<string, unknown> = { ...item.params };
  for (const filter of report.parameters.filter(({ name }) => item.follows.includes(name))) {
    if (Object.hasOwn(set, filter.name)) params[filter.name] = set[filter.name];
    else if (!isRequired(filter)) params[filter.name] = filter.default;
    else if (!filter.varies) return undefined;
  }
  return params;
}

/** A browser has six connections to a server, so a longer wait would keep a report's other parts from starting. */
const wait = 0.1;

/**
 * Runs a part to its end. Each later round asks for a fresh result, and the last one stays until the next has come, so
 * that the page does not jump.
 */
export function usePartRun(item: Item, params: Record<string, unknown> | undefined, round: number) {
  const [notice, setNotice] = useState("");
  const query = useQuery({
    queryKey: ["report-part", item.analysis, params, round],
    enabled: Boolean(params) && !item.removed,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
    retry: false,
    placeholderData: keepPreviousData,
    async queryFn({ signal }) {
      let run = await exactBody<Run>(
        api.POST("/v1/analyses/{name}/runs", {
          params: { path: { name: item.analysis }, query: { wait, ...preview } },
          body: { params, part: true, fresh: round > 0 },
          parseAs: "text",
        }),
      );
      for (let readings = 0; isActive(run); readings++) {
        setNotice(run.notice);
        await new Promise((resolve) => setTimeout(resolve, pauseAfter(readings)));
        run = await readRun(run.id, signal);
      }
      return run;
    },
  });
  return { ...query, notice: query.isFetching ? notice : "" };
}
