import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "./Button";
import { FormDialog } from "./Dialog";

interface ConfirmProps {
  verb: string;
  what: string;
  showLabel?: boolean;
  onConfirm: () => Promise<unknown>;
  /** What will be lost. */
  children: ReactNode;
}

/** A button for something that cannot be undone, which asks first. */
export function Confirm({ verb, what, showLabel, onConfirm, children }: ConfirmProps) {
  const [asking, setAsking] = useState(false);
  const trigger = { icon: Trash2, onClick: () => setAsking(true) };
  return (
    <>
      {showLabel ? <Button {...trigger}>{verb}</Button> : <IconButton {...trigger} label={`${verb} ${what}`} />}
      {asking && (
        <FormDialog
          title={`${verb} ${what}?`}
          submitLabel={verb}
          destructive
          onClose={() => setAsking(false)}
          onSubmit={onConfirm}
        >
          <p>{children}</p>
        </FormDialog>
      )}
    </>
  );
}
