import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Button, IconButton } from "./Button";
import { ErrorNotice } from "./Notice";

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** A modal that is open for as long as it is mounted. The browser traps focus in it and gives focus back. */
export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input:not([readonly]), textarea")?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={wide ? "dialog wide" : "dialog"}
      aria-labelledby={titleId}
      onCancel={(event) => event.target === ref.current && onClose()}
    >
      <div className="stack">
        <div className="row">
          <h2 id={titleId} className="grow clip">
            {title}
          </h2>
          <IconButton label="Close" icon={X} onClick={onClose} />
        </div>
        {children}
      </div>
    </dialog>
  );
}

/** Reads a submitted form's field by name. */
export type FormValues = (name: string) => string;

export function valuesOf(form: HTMLFormElement): FormValues {
  const data = new FormData(form);
  return (name) => String(data.get(name) ?? "");
}

interface FormDialogProps extends DialogProps {
  submitLabel: string;
  destructive?: boolean;
  extraAction?: ReactNode;
  onSubmit: (value: FormValues) => Promise<unknown>;
}

/** Closes when onSubmit succeeds. On failure it shows the cause and keeps what was typed. */
export function FormDialog({ submitLabel, destructive, extraAction, onSubmit, children, ...dialog }: FormDialogProps) {
  const submit = useMutation({ mutationFn: onSubmit, onSuccess: dialog.onClose, meta: { inlineError: true } });
  return (
    <Dialog {...dialog}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          submit.mutate(valuesOf(event.currentTarget));
        }}
      >
        {children}
        <ErrorNotice error={submit.error} />
        <div className="row wrap">
          <span className="grow">{extraAction}</span>
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" variant={destructive ? "danger" : "primary"} busy={submit.isPending}>
            {submitLabel}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
