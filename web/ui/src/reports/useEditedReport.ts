import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { queries } from "../api/client";
import type { Versioned } from "../api/versions";
import { layoutOf, type Report, readReport, saveReport } from "./reports";

/** Saves a change to the report on screen. It shows at once, and is taken back if the server refuses it. */
export type Edit = (change: Partial<Report>, overwrite?: boolean) => Promise<unknown>;

export function useEditedReport(name: string) {
  const queryKey = ["report", name];
  const [unsaved, setUnsaved] = useState<Report>();
  const stored = useQuery({ queryKey, gcTime: 0, refetchOnWindowFocus: false, queryFn: () => readReport(name) });
  const save = useMutation({
    // One at a time, as each names the version that the one before it made.
    scope: { id: `report ${name}` },
    meta: { inlineError: true },
    async mutationFn({ next, overwrite }: { next: Report; overwrite?: boolean }) {
      const etag = queries.getQueryData<Versioned<Report>>(queryKey)?.etag;
      queries.setQueryData(queryKey, await saveReport(name, layoutOf(next), overwrite ? "*" : (etag ?? "")));
    },
    onSettled: (_reply, _error, { next }) => setUnsaved((latest) => (latest === next ? undefined : latest)),
  });
  const report = unsaved ?? stored.data?.value;
  const edit: Edit = async (change, overwrite) => {
    if (!report) return;
    const next = { ...report, ...change };
    setUnsaved(next);
    await save.mutateAsync({ next, overwrite });
  };
  return { query: { ...stored, data: report }, edit };
}
