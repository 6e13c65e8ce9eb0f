import { Paperclip } from "lucide-react";
import { useId, useState } from "react";
import { useNavigate } from "react-router";
import { api, byName, refresh } from "../api/client";
import { sourcePath, useSources } from "../api/sources";
import { Button } from "../design/Button";
import { FormDialog } from "../design/Dialog";
import { Options, TextField } from "../design/Field";
import { useSession } from "../session/session";
import { formatBytes, slug } from "../values/format";

/** Only an admin may make a source whose name starts otherwise. */
const analystsPrefix = "upload-";

export function holdsTables(file: File) {
  return /\.(csv|tsv|xls[xm]?|parquet|jsonl?|ndjson)(\.gz)?$/i.test(file.name);
}

/** Tries every file. If any is refused, the error says which were stored, and why each of the others was not. */
export async function uploadFiles(source: string, files: File[]) {
  const stored: string[] = [];
  const refused: string[] = [];
  for (const file of files) {
    const form = new FormData();
    form.set("file", file);
    await api
      .POST("/v1/sources/{name}/files", { ...byName(source), body: { file: "" }, bodySerializer: () => form })
      .then(
        () => stored.push(file.name),
        (error: Error) => refused.push(`${file.name} was not stored. ${error.message}`),
      );
  }
  await refresh("sources", "uploads", "catalog");
  if (refused.length === 0) return;
  const summary = stored.length > 0 ? [`Stored in ${source}: ${stored.join(", ")}.`] : [];
  throw new Error([...summary, ...refused].join("\n"));
}

interface UploadDialogProps {
  files: File[];
  /** Offers to attach the files to a message instead. */
  onAttach?: () => void;
  onClose: () => void;
}

export function UploadDialog({ files, onAttach, onClose }: UploadDialogProps) {
  const navigate = useNavigate();
  const list = useId();
  const prefix = useSession().isAdmin ? "" : analystsPrefix;
  const [source, setSource] = useState(prefix + (slug(files[0]?.name.split(".")[0] ?? "") || "files"));
  const existing = useSources().data?.filter(({ engine, can_change }) => engine === "files" && can_change) ?? [];
  async function upload() {
    await uploadFiles(source, files);
    await navigate(sourcePath(source));
  }
  const attach = onAttach && (
    <Button icon={Paperclip} title="For work on the file itself, such as filling in a workbook" onClick={onAttach}>
      Attach instead
    </Button>
  );
  return (
    <FormDialog
      title="Make tables to ask about"
      submitLabel="Upload"
      extraAction={attach}
      onClose={onClose}
      onSubmit={upload}
    >
      <ul>
        {files.map((file) => (
          <li key={file.name} className="row">
            <strong className="clip">{file.name}</strong> <span className="muted small">{formatBytes(file.size)}</span>
          </li>
        ))}
      </ul>
      <TextField
        label="Source"
        hint={
          existing.some(({ name }) => name === source)
            ? "This source exists. A file of the same name in it is replaced, and keeps its corrections."
            : `Everyone in the tenant can query it. Files in one source can be joined.${prefix && ` Its name must start with ${prefix}`}`
        }
        list={list}
        required
        value={source}
        onChange={(event) => setSource(event.target.value)}
      />
      <datalist id={list}>
        <Options values={existing.map(({ name }) => name)} />
      </datalist>
    </FormDialog>
  );
}
