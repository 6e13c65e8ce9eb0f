import { Download, FileCode, FileSpreadsheet, FileText } from "lucide-react";
import { api, body } from "../api/client";
import { DownloadLink } from "../design/Download";
import { Menu } from "../design/Menu";
import { toast } from "../design/Toast";

const formats = [
  { format: "pdf", label: "PDF", icon: FileText },
  { format: "html", label: "Web page (one file)", icon: FileCode },
  { format: "xlsx", label: "Excel workbook", icon: FileSpreadsheet },
];

const pollMs = 1500;
/** An export runs its analyses first, so an install may begin only after a while, or not at all. */
const mostIdlePolls = 40;

/** Keeps saying how far the server is with installing the renderer, if an export has to wait for that. */
async function showInstall() {
  for (let idle = 0; idle < mostIdlePolls; ) {
    const { state, message } = await body(api.GET("/v1/renderer"));
    if (state === "ready") return;
    if (state === "installing") toast(message);
    else idle++;
    await new Promise((resolve) => setTimeout(resolve, pollMs));
  }
}

interface ExportMenuProps {
  label: string;
  /** The address of the file, without its query. */
  path: string;
  query?: Record<string, string>;
}

export function ExportMenu({ label, path, query }: ExportMenuProps) {
  return (
    <Menu label={label} icon={Download} showLabel>
      {formats.map(({ format, ...choice }) => (
        <DownloadLink
          key={format}
          role="menuitem"
          className="menu-item"
          href={`${path}?${new URLSearchParams({ ...query, format })}`}
          // If the server cannot be asked, the download says so itself.
          onClickCapture={() => format !== "xlsx" && showInstall().catch(() => {})}
        >
          <choice.icon aria-hidden />
          {choice.label}
        </DownloadLink>
      ))}
    </Menu>
  );
}

export function ExportRun({ id }: { id: string }) {
  return <ExportMenu label="Export answer" path={`/v1/runs/${id}/export`} />;
}
