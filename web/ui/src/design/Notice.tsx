import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { humanize } from "../values/format";

export type Tone = "neutral" | "good" | "warning" | "danger";

const icons = { neutral: Info, good: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  title?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = "neutral", title, actions, children }: NoticeProps) {
  const Icon = icons[tone];
  return (
    <div className={`notice tone-${tone}`} role={tone === "danger" ? "alert" : "note"}>
      <Icon aria-hidden />
      <div className="notice-text">
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {actions && <div className="row wrap">{actions}</div>}
    </div>
  );
}

export function ErrorNotice({ error, actions }: { error: Error | null | undefined; actions?: ReactNode }) {
  return error ? (
    <Notice tone="danger" actions={actions}>
      {error.message}
    </Notice>
  ) : null;
}

export function Badge({ tone = "neutral", title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span className={`badge tone-${tone}`} title={title}>
      {children}
    </span>
  );
}

interface WarningsProps {
  warnings: { code: string; message: string }[];
  /** What can be done about a warning, by its code. */
  remedies?: Record<string, ReactNode>;
}

export function Warnings({ warnings, remedies }: WarningsProps) {
  return [...new Map(warnings.map(({ code, message }) => [message, code]))].map(([message, code]) => (
    <Notice key={message} tone="warning" title={humanize(code)} actions={remedies?.[code]}>
      {message}
    </Notice>
  ));
}
