import { X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../design/Button";

export function SidePanel({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  return (
    <aside className="side-panel scroll-y stack" aria-label={title} onKeyDown={(e) => e.key === "Escape" && onClose()}>
      <div className="row">
        <h2 className="grow clip">{title}</h2>
        <IconButton label="Close the panel" icon={X} onClick={onClose} />
      </div>
      {children}
    </aside>
  );
}
