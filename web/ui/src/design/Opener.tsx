import type { LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "./Button";

interface OpenerProps {
  label: string;
  icon: LucideIcon;
  iconOnly?: boolean;
  variant?: "plain" | "primary" | "quiet";
  children: (close: () => void) => ReactNode;
}

/** A button, and the dialog that it opens. */
export function Opener({ label, icon, iconOnly, variant, children }: OpenerProps) {
  const [open, setOpen] = useState(false);
  const trigger = { icon, onClick: () => setOpen(true) };
  return (
    <>
      {iconOnly ? (
        <IconButton label={label} {...trigger} />
      ) : (
        <Button variant={variant} {...trigger}>
          {label}
        </Button>
      )}
      {open && children(() => setOpen(false))}
    </>
  );
}
