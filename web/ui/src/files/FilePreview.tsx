import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body, byId } from "../api/client";
import { Scroller } from "../design/Scroller";
import { Loaded } from "../design/States";
import { Grid } from "../table/Grid";
import { formatBytes, plural } from "../values/format";
import type { StoredFile } from "./FileCards";

const imageTypes: Record<string, string> = {
  png: "image/png",
  jpg: "image/jpeg",
  jpeg: "image/jpeg",
  gif: "image/gif",
  webp: "image/webp",
  svg: "image/svg+xml",
};
const textExtensions = "txt md json jsonl yaml yml xml html htm css js py sql sh log toml ini".split(" ");
const shownTextBytes = 100 * 1024;

function extensionOf(path: string) {
  return path.split(".").at(-1)?.toLowerCase() ?? "";
}

export function previewKind(path: string) {
  const extension = extensionOf(path);
  if (Object.hasOwn(imageTypes, extension)) return "image";
  if (["csv", "tsv", "xlsx", "xlsm"].includes(extension)) return "sheets";
  if (extension === "pdf") return "pdf";
  return textExtensions.includes(extension) ? "text" : "none";
}

function useContent<T>(file: StoredFile, read: (content: Blob) => Promise<T>) {
  return useQuery({
    queryKey: ["file-content", file.id],
    staleTime: Number.POSITIVE_INFINITY,
    retry: false,
    queryFn: async () => read(await body(api.GET("/v1/files/{id}", { ...byId(file.id), parseAs: "blob" }))),
  });
}

/** Unlike a blob: address, a data: one has no origin, so an SVG opened from it in a new tab cannot act as Quern. */
function dataAddress(content: Blob, type: string | undefined) {
  return new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([content], { type }));
  });
}

function ImagePreview({ file }: { file: StoredFile }) {
  const image = useContent(file, (content) => dataAddress(content, imageTypes[extensionOf(file.path)]));
  return (
    <Loaded query={image}>
      {(address) => (
        <Scroller label="Preview" className="file-pages">
          <img src={address} alt={file.path} />
        </Scroller>
      )}
    </Loaded>
  );
}

function PdfPreview({ file }: { file: StoredFile }) {
  const pdf = useContent(file, async (content) => (await import("./pdf")).drawPages(content));
  return (
    <Loaded query={pdf}>
      {({ pages, total }) => (
        <Scroller label="Preview" className="file-pages">
          {pages.map(({ number, address }) => (
            <img key={number} src={address} alt={`Page ${number}`} />
          ))}
          {total > pages.length && <p className="muted">The download has all {plural(total, "page")}.</p>}
        </Scroller>
      )}
    </Loaded>
  );
}

function TextPreview({ file }: { file: StoredFile }) {
  return (
    <Loaded query={useContent(file, (content) => content.slice(0, shownTextBytes).text())}>
      {(text) => (
        <Scroller label="Preview" className="code file-text">
          <pre>{text}</pre>
          {file.size > shownTextBytes && (
            <p className="grid-empty muted">The first {formatBytes(shownTextBytes)} are shown.</p>
          )}
        </Scroller>
      )}
    </Loaded>
  );
}

function columnLetters(index: number): string {
  return (index >= 26 ? columnLetters(Math.floor(index / 26) - 1) : "") + String.fromCharCode(65 + (index % 26));
}

function SheetsPreview({ file }: { file: StoredFile }) {
  const [chosen, setChosen] = useState(0);
  const preview = useQuery({
    queryKey: ["file-sheets", file.id],
    queryFn: () => body(api.GET("/v1/files/{id}/preview", byId(file.id))),
  });
  return (
    <Loaded query={preview}>
      {({ sheets }) => {
        const rows = sheets[chosen]?.rows ?? [];
        const length = Math.max(0, ...rows.map((row) => row.length));
        const columns = Array.from({ length }, (_, index) => ({ name: columnLetters(index), type: "" }));
        return (
          <div className="card result">
            <div className="tabs">
              {sheets.map(({ name }, index) => (
                <button key={name} type="button" aria-pressed={index === chosen} onClick={() => setChosen(index)}>
                  {name || file.path}
                </button>
              ))}
            </div>
            <Grid
              label="Preview"
              columns={columns}
              rows={rows.map((row) => columns.map((_, index) => row[index] ?? ""))}
            />
            <p className="card-bar">Up to 50 rows and 30 columns are shown.</p>
          </div>
        );
      }}
    </Loaded>
  );
}

const previews = {
  image: ImagePreview,
  pdf: PdfPreview,
  text: TextPreview,
  sheets: SheetsPreview,
  none: () => <p className="muted">There is no preview for this kind of file.</p>,
};

export function FilePreview({ file }: { file: StoredFile }) {
  const Preview = previews[previewKind(file.path)];
  return <Preview file={file} />;
}
