import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { FormDialog } from "./Dialog";
import { Opener } from "./Opener";

interface ConfirmProps {
  verb: string;
  what: string;
  showLabel?: boolean;
  onConfirm: () => Promise<unknown>;
  /** What rests on it. */
  dependents?: ReactNode;
  /** What will be lost. */
  children: ReactNode;
}

/** A button for something that cannot be undone, which asks first. */
export function Confirm({ verb, what, showLabel, onConfirm, dependents, children }: ConfirmProps) {
  return (
    <Opener label={showLabel ? verb : `${verb} ${what}`} icon={Trash2} iconOnly={!showLabel}>
      {(close) => (
        <FormDialog title={`${verb} ${what}?`} submitLabel={verb} destructive onClose={close} onSubmit={onConfirm}>
          <p>{children}</p>
          {dependents}
        </FormDialog>
      )}
    </Opener>
  );
}
