import { useMutation, useQuery } from "@tanstack/react-query";
import { FileSpreadsheet, Upload } from "lucide-react";
import { allPages, api, body, exactBody, type Page, refresh, type Schemas } from "../api/client";
import { Button } from "../design/Button";
import { Confirm } from "../design/Confirm";
import { DropTarget, FilePicker } from "../design/FilePicker";
import { ErrorNotice, Warnings } from "../design/Notice";
import { Empty, Loaded } from "../design/States";
import { knowledgeQuery } from "../knowledge/knowledge";
import { Section } from "../shell/Page";
import { Dependents } from "../sources/Dependents";
import { formatBytes, formatMoment } from "../values/format";
import { uploadFiles } from "./UploadDialog";
import { type Correction, UploadTable } from "./UploadTable";

const route = "/v1/sources/{name}/files/{id}";

interface UploadsProps {
  source: string;
  canChange: boolean;
}

function UploadedFile({ source, canChange, upload }: UploadsProps & { upload: Schemas["Upload"] }) {
  const timeZone = useQuery(knowledgeQuery(source)).data?.value.time_zone;
  const params = { path: { name: source, id: upload.id } };
  const correct = useMutation({
    meta: { inlineError: true },
    mutationFn: (change: Record<string, Correction>) =>
      api.PATCH(route, { params, body: { corrections: { ...upload.corrections, ...change } } }),
    onSuccess: () => refresh("uploads", "catalog"),
  });
  async function remove() {
    await api.DELETE(route, { params });
    await refresh("uploads", "catalog");
  }
  const removal = canChange && (
    <Confirm
      verb="Remove"
      what={upload.filename}
      onConfirm={remove}
      dependents={
        <Dependents
          of={["upload", upload.id]}
          source={source}
          read={() => body(api.GET(`${route}/dependents`, { params }))}
        />
      }
    >
      Its tables leave the source.
    </Confirm>
  );
  return (
    <Section
      title={upload.filename}
      hint={`${formatBytes(upload.size)} · ${formatMoment(upload.created_at)}`}
      action={removal}
    >
      <ErrorNotice error={correct.error} />
      <Warnings warnings={upload.warnings} />
      {upload.tables.map((table) => (
        <UploadTable
          key={table.name}
          table={table}
          timeZone={timeZone}
          correction={upload.corrections[table.name] ?? {}}
          busy={correct.isPending}
          onCorrect={canChange ? (correction) => correct.mutateAsync({ [table.name]: correction }) : undefined}
        />
      ))}
    </Section>
  );
}

function AddFiles({ source }: { source: string }) {
  // Files that are dropped while others are on their way are uploaded too.
  const add = useMutation({ mutationFn: (files: File[]) => uploadFiles(source, files), meta: { inlineError: true } });
  return (
    <div className="stack">
      <div className="row">
        <p className="grow muted">Check the first rows. If a header or a type is wrong, correct it here.</p>
        <FilePicker label="Files to upload" multiple onFiles={add.mutate}>
          {(open) => (
            <Button icon={Upload} busy={add.isPending} onClick={open}>
              Add files
            </Button>
          )}
        </FilePicker>
      </div>
      <ErrorNotice error={add.error} />
      <DropTarget title={`Drop to add to ${source}`} onFiles={add.mutate}>
        A file of the same name is replaced.
      </DropTarget>
    </div>
  );
}

export function Uploads({ source, canChange }: UploadsProps) {
  const uploads = useQuery({
    queryKey: ["uploads", source],
    // Merging two readings would copy their exact numbers into plain objects.
    structuralSharing: false,
    queryFn: () =>
      allPages((query) =>
        exactBody<Page<Schemas["Upload"]>>(
          api.GET("/v1/sources/{name}/files", { params: { path: { name: source }, query }, parseAs: "text" }),
        ),
      ),
  });
  return (
    <>
      {canChange && <AddFiles source={source} />}
      <Loaded query={uploads}>
        {(items) =>
          items.map((upload) => (
            <UploadedFile key={upload.filename} source={source} canChange={canChange} upload={upload} />
          ))
        }
      </Loaded>
      {uploads.data?.length === 0 && (
        <Empty icon={FileSpreadsheet} title="No files here">
          {canChange
            ? "Drop CSV, TSV, Excel, Parquet or JSON lines files on this page."
            : "Its uploader or an admin can add some."}
        </Empty>
      )}
    </>
  );
}
