import { X } from "lucide-react";
import { type ReactNode, type SyntheticEvent, useId, useLayoutEffect, useRef, useState } from "react";
import { Button, IconButton } from "./Button";
import { SaveError } from "./SaveError";
import { Loaded, type LoadedProps } from "./States";
import { confirmDiscard, useUnloadWarning } from "./unsaved";
import { useAction } from "./useAction";

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/**
 * A modal that is open for as long as it is mounted. The browser traps focus in it and gives focus back. Once a form in
 * it has been edited, Escape and the cross ask before they close it.
 */
export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [edited, setEdited] = useState(false);
  useUnloadWarning(edited);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input:not([readonly]), textarea")?.focus();
    return () => dialog?.close();
  }, []);
  function dismiss() {
    if (!edited || confirmDiscard()) onClose();
  }
  function onEscape(event: SyntheticEvent) {
    event.preventDefault();
    event.stopPropagation();
    dismiss();
  }
  return (
    <dialog
      ref={ref}
      className={wide ? "dialog wide" : "dialog"}
      aria-labelledby={titleId}
      onInput={({ target }) =>
        (target as Element).closest("form")?.closest("dialog") === ref.current && setEdited(true)
      }
      // A browser lets a page refuse only every other cancel event, so the key itself is caught too.
      onKeyDown={(event) => event.key === "Escape" && !event.nativeEvent.isComposing && onEscape(event)}
      onCancel={(event) => event.target === ref.current && onEscape(event)}
    >
      <div className="stack">
        <div className="row">
          <h2 id={titleId} className="grow clip">
            {title}
          </h2>
          <IconButton label="Close" icon={X} onClick={dismiss} />
        </div>
        {children}
      </div>
    </dialog>
  );
}

/** Stands in for a dialog until what it shows has loaded. */
export function DialogOf<T>({ query, title, onClose, children }: Omit<DialogProps, "children"> & LoadedProps<T>) {
  if (query.data !== undefined) return children(query.data);
  return (
    <Dialog title={title} onClose={onClose}>
      <Loaded query={query}>{children}</Loaded>
    </Dialog>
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
  /** The form says why it cannot be sent. */
  disabled?: boolean;
  extraAction?: ReactNode;
  /** `overwrite` is true when the user chose to save over what someone else saved first. */
  onSubmit: (value: FormValues, overwrite: boolean) => Promise<unknown>;
  /** Hides the last failure, once something newer has been said. */
  quiet?: boolean;
}

/** Closes when onSubmit succeeds. On failure it shows the cause and keeps what was typed. */
export function FormDialog({
  submitLabel,
  destructive,
  disabled,
  extraAction,
  onSubmit,
  quiet,
  children,
  ...dialog
}: FormDialogProps) {
  const form = useRef<HTMLFormElement>(null);
  const submit = useAction({
    meta: { inlineError: true },
    mutationFn: (overwrite: boolean) => onSubmit(valuesOf(form.current as HTMLFormElement), overwrite),
    onSuccess: dialog.onClose,
  });
  return (
    <Dialog {...dialog}>
      <form
        ref={form}
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          submit.mutate(false);
        }}
      >
        {children}
        {!quiet && <SaveError error={submit.error} onOverwrite={() => submit.mutate(true)} />}
        <div className="row wrap">
          <span className="grow">{extraAction}</span>
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button
            type="submit"
            variant={destructive ? "danger" : "primary"}
            busy={submit.isPending}
            disabled={disabled}
          >
            {submitLabel}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
