import { formatBytes } from "../values/format";

export function DownloadProgress({ bytes, total }: { bytes: number; total: number }) {
  return (
    <span className="row">
      <progress aria-label="The share that has been downloaded" value={bytes} max={total} />
      <span className="muted small">
        {formatBytes(bytes)} of {formatBytes(total)}
      </span>
    </span>
  );
}
