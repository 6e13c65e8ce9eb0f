import { useState } from "react";
import { useNavigate } from "react-router";
import { api, byName, refresh } from "../api/client";
import { isQuery, type Run } from "../api/runs";
import { replacing } from "../api/versions";
import { FormDialog, type FormValues } from "../design/Dialog";
import { TextField } from "../design/Field";
import { Notice } from "../design/Notice";
import { slug } from "../values/format";
import { analysisPath, useAnalyses } from "./analyses";

export function SaveAnalysis({ run, onClose }: { run: Run; onClose: () => void }) {
  const navigate = useNavigate();
  const title = (run.question || run.asked || run.title).slice(0, 200);
  const [name, setName] = useState(slug(title) || "analysis");
  const hasFiles = run.attachments.length > 0 || run.plan?.steps?.some(({ kind }) => !isQuery(kind));
  const taken = useAnalyses().data?.find((analysis) => analysis.name === name);
  async function save(value: FormValues, overwrite: boolean) {
    await api.PUT("/v1/analyses/{name}", {
      ...byName(name),
      headers: replacing(undefined, overwrite || Boolean(taken)),
      body: { run: run.id, title: value("title") },
    });
    await refresh("analyses");
    await navigate(analysisPath(name));
  }
  return (
    <FormDialog
      title="Save as an analysis"
      submitLabel={taken ? "Replace" : "Save"}
      onClose={onClose}
      onSubmit={save}
      disabled={taken && !taken.can_change}
    >
      <p className="muted">Everyone in the tenant can rerun its code and chart on today's data, with no model.</p>
      {hasFiles && <Notice>Attached files that its code reads are saved with it, for everyone in the tenant.</Notice>}
      <TextField label="Title" name="title" defaultValue={title} maxLength={200} />
      <TextField
        label="Name"
        hint={`Its address is /v1${analysisPath(name)}/result`}
        required
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      {taken && (
        <Notice tone="warning">
          An analysis has this name already, and{" "}
          {taken.can_change ? "would be replaced" : "only its owner or an admin may replace it"}.
        </Notice>
      )}
    </FormDialog>
  );
}
