import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, MouseEvent } from "react";

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: "plain" | "primary" | "quiet" | "danger";
  icon?: LucideIcon;
  /** Given, as true or false, by a button that sends something. */
  busy?: boolean;
}

export function Spinner() {
  return <LoaderCircle className="spin" aria-hidden />;
}

export function Button({
  variant = "plain",
  icon: Icon,
  busy,
  className = "",
  children,
  onClick,
  ...rest
}: ButtonProps) {
  function click(event: MouseEvent<HTMLButtonElement>) {
    // The second half of a double click sends nothing, even if it lands on a button that the first half brought up.
    if (busy !== undefined && event.detail > 1) event.preventDefault();
    else onClick?.(event);
  }
  return (
    <button
      type="button"
      className={`button ${variant} ${className}`}
      {...rest}
      onClick={click}
      disabled={busy || rest.disabled}
    >
      {busy ? <Spinner /> : Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ label, className = "", ...rest }: ButtonProps & { label: string; icon: LucideIcon }) {
  return <Button variant="quiet" className={`icon-only ${className}`} aria-label={label} title={label} {...rest} />;
}
