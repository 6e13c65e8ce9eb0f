import { useQuery } from "@tanstack/react-query";
import { RunAnswer } from "../answer/RunAnswer";
import { api, byName, exactBody, refresh } from "../api/client";
import { isActive, preview, type Run, useFollowed } from "../api/runs";
import { replacing, useVersionToEdit, type Versioned } from "../api/versions";
import { DialogOf, FormDialog } from "../design/Dialog";
import { Trace } from "../run/Trace";
import { Unfinished } from "../run/Unfinished";
import type { Analysis } from "./analyses";
import type { Values } from "./ParameterForm";

const title = "New words that follow the data";

function Proposal({ started, stored, onClose }: { started: Run; stored: Versioned<Analysis>; onClose: () => void }) {
  const run = useFollowed(started);
  async function keep(overwrite: boolean) {
    const { name, title, question, parameters, max_age_seconds } = stored.value;
    await api.PUT("/v1/analyses/{name}", {
      ...byName(name),
      headers: replacing(stored.etag, overwrite),
      body: { run: run.id, title, question, parameters, max_age_seconds },
    });
    await refresh("analyses");
  }
  return (
    <FormDialog
      title={title}
      wide
      submitLabel="Keep these words"
      disabled={run.status !== "succeeded"}
      onClose={onClose}
      onSubmit={(_, overwrite) => keep(overwrite)}
    >
      <p className="muted">The code is unchanged. The analysis keeps its old words until you keep these.</p>
      {isActive(run) && <Trace run={run} />}
      <RunAnswer run={run} />
      {run.error && <Unfinished run={run} />}
    </FormDialog>
  );
}

/** Has the model reword an analysis with conditions, and shows the result before it replaces anything. */
export function RewordAnalysis({ name, values, onClose }: { name: string; values: Values; onClose: () => void }) {
  const stored = useVersionToEdit(["analysis", name], () => api.GET("/v1/analyses/{name}", byName(name)));
  const started = useQuery({
    queryKey: ["rewording", name],
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
    retry: false,
    queryFn: () =>
      exactBody<Run>(
        api.POST("/v1/analyses/{name}/reword", {
          params: { path: { name }, query: preview },
          body: { params: values },
          parseAs: "text",
        }),
      ),
  });
  return (
    <DialogOf query={stored} title={title} onClose={onClose}>
      {(version) => (
        <DialogOf query={started} title={title} onClose={onClose}>
          {(run) => <Proposal started={run} stored={version} onClose={onClose} />}
        </DialogOf>
      )}
    </DialogOf>
  );
}
