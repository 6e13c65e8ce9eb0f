import { Download, File as FileIcon, FileImage, FileSpreadsheet, FileText } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../api/client";
import { Dialog } from "../design/Dialog";
import { DownloadLink } from "../design/Download";
import { formatBytes } from "../values/format";
import { FilePreview, previewKind } from "./FilePreview";
import "./files.css";

export type StoredFile = Schemas["File"];

const icons = { image: FileImage, pdf: FileText, text: FileText, sheets: FileSpreadsheet, none: FileIcon };

function FileCard({ file }: { file: StoredFile }) {
  const [open, setOpen] = useState(false);
  const kind = previewKind(file.path);
  const Icon = icons[kind];
  const href = `/v1/files/${file.id}`;
  const name = file.path.split("/").at(-1);
  return (
    <li className="card file-card">
      <button type="button" className="row grow" aria-label={`Preview ${file.path}`} onClick={() => setOpen(true)}>
        <Icon aria-hidden />
        <span className="grow">
          <strong className="clip">{file.path}</strong>
          <span className="muted small">{formatBytes(file.size)}</span>
        </span>
      </button>
      <DownloadLink
        href={href}
        name={name}
        className="button quiet icon-only"
        aria-label={`Download ${file.path}`}
        title="Download"
      >
        <Download aria-hidden />
      </DownloadLink>
      {open && (
        <Dialog title={file.path} wide={kind !== "none"} onClose={() => setOpen(false)}>
          <FilePreview file={file} />
          <div className="row end">
            <DownloadLink href={href} name={name} className="button">
              <Download aria-hidden /> Download
            </DownloadLink>
          </div>
        </Dialog>
      )}
    </li>
  );
}

export function FileCards({ files }: { files: StoredFile[] }) {
  if (files.length === 0) return null;
  return (
    <ul className="tiles">
      {files.map((file) => (
        <FileCard key={file.id + file.path} file={file} />
      ))}
    </ul>
  );
}
