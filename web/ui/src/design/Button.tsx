import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: "plain" | "primary" | "quiet" | "danger";
  icon?: LucideIcon;
  busy?: boolean;
}

export function Spinner() {
  return <LoaderCircle className="spin" aria-hidden />;
}

export function Button({ variant = "plain", icon: Icon, busy, className = "", children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={`button ${variant} ${className}`} {...rest} disabled={busy || rest.disabled}>
      {busy ? <Spinner /> : Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ label, className = "", ...rest }: ButtonProps & { label: string; icon: LucideIcon }) {
  return <Button variant="quiet" className={`icon-only ${className}`} aria-label={label} title={label} {...rest} />;
}
