import { useQuery } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { versioned } from "../api/versions";
import { Button } from "../design/Button";
import { DialogOf, FormDialog } from "../design/Dialog";
import { FilePicker } from "../design/FilePicker";
import { Badge, Notice } from "../design/Notice";
import { toast } from "../design/Toast";
import { formatCount, humanize, plural } from "../values/format";
import { putKnowledge } from "./definitions";

interface Item {
  kind: string;
  name: string;
  reason?: string;
}

function Names({ title, items }: { title: string; items: Item[] }) {
  if (items.length === 0) return null;
  const kinds = [...new Set(items.map(({ kind }) => kind))];
  return (
    <section className="stack tight" aria-label={title}>
      <h3>{title}</h3>
      {kinds.map((kind) => {
        const names = items.filter((item) => item.kind === kind).map(({ name }) => name);
        return (
          <details key={kind} open={names.length <= 40}>
            <summary>{plural(names.length, kind)}</summary>
            <p className="imported-names muted small">{names.join(", ")}</p>
          </details>
        );
      })}
    </section>
  );
}

function Reasons({ title, items }: { title: string; items: Item[] }) {
  if (items.length === 0) return null;
  return (
    <section className="stack tight" aria-label={title}>
      <h3>
        {title} <span className="muted">{formatCount(items.length)}</span>
      </h3>
      <ul className="card definitions">
        {items.map(({ kind, name, reason }, index) => (
          <li key={index}>
            <strong>{name}</strong> <Badge>{humanize(kind)}</Badge>
            <p className="muted">{reason}</p>
          </li>
        ))}
      </ul>
    </section>
  );
}

function ImportPreview({ source, file, onClose }: { source: string; file: File; onClose: () => void }) {
  const title = `Import ${file.name}`;
  const read = () =>
    versioned(
      api.POST("/v1/sources/{name}/knowledge/import", {
        params: { path: { name: source }, query: { merge: true, check: true } },
        headers: { "Content-Type": "application/octet-stream" },
        bodySerializer: () => file,
        body: "",
      }),
    );
  const imported = useQuery({
    queryKey: ["import", source, file.name],
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
    queryFn: read,
  });
  return (
    <DialogOf query={imported} title={title} onClose={onClose}>
      {(previewed) => {
        const { added, replaced, skipped, notes } = previewed.value;
        const changes = added.length + replaced.length;
        // To save over what someone else saved is to lay the import over their version.
        async function save(overwrite: boolean) {
          const { value, etag } = overwrite ? await read() : previewed;
          await putKnowledge(source, value.knowledge, etag);
          toast(`${file.name} is imported.`);
        }
        return (
          <FormDialog
            title={title}
            wide
            submitLabel="Import"
            disabled={changes === 0}
            onClose={onClose}
            onSubmit={(_, overwrite) => save(overwrite)}
          >
            <Notice>
              {changes === 0
                ? `This file changes nothing in ${source}.`
                : `Nothing is saved yet. Each definition below was tried on ${source}.`}
            </Notice>
            <Names title="Adds" items={added} />
            <Names title="Replaces" items={replaced} />
            <Reasons title="Skipped" items={skipped} />
            <Reasons title="Imported with a note" items={notes} />
          </FormDialog>
        );
      }}
    </DialogOf>
  );
}

/** Reads a dbt manifest or Ossie YAML, and shows what it would change before anything is saved. */
export function ImportDefinitions({ source }: { source: string }) {
  const [file, setFile] = useState<File>();
  return (
    <>
      <FilePicker label="dbt manifest or Ossie YAML" accept=".json,.yaml,.yml" onFiles={([one]) => setFile(one)}>
        {(open) => (
          <Button icon={Upload} title="A dbt manifest.json, or Ossie YAML" onClick={open}>
            Import from dbt or Ossie
          </Button>
        )}
      </FilePicker>
      {file && <ImportPreview source={source} file={file} onClose={() => setFile(undefined)} />}
    </>
  );
}
