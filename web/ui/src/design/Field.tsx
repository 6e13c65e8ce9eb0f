import { Search } from "lucide-react";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useId } from "react";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

type ControlProps = { id: string; "aria-describedby"?: string };

function Field({ label, hint, control }: Labelled & { control: (props: ControlProps) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="muted small">
          {hint}
        </p>
      )}
    </div>
  );
}

/** The browser's own `required` is content with a space. */
function refuseBlank({ currentTarget: control }: { currentTarget: HTMLInputElement | HTMLTextAreaElement }) {
  const blank = control.required && control.type !== "password" && /^\s+$/.test(control.value);
  control.setCustomValidity(blank ? "Enter more than spaces." : "");
}

export function TextField({ label, hint, ...rest }: Labelled & ComponentProps<"input">) {
  return (
    <Field
      label={label}
      hint={hint}
      control={(props) => <input className="input" onInput={refuseBlank} {...props} {...rest} />}
    />
  );
}

export function TextArea({ label, hint, ...rest }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field
      label={label}
      hint={hint}
      control={(props) => <textarea className="input" onInput={refuseBlank} {...props} {...rest} />}
    />
  );
}

export function SelectField({ label, hint, ...rest }: Labelled & ComponentProps<"select">) {
  return <Field label={label} hint={hint} control={(props) => <select className="input" {...props} {...rest} />} />;
}

export function Options({ values }: { values: readonly string[] }) {
  return values.map((value) => <option key={value}>{value}</option>);
}

export function Switch({ label, hint, ...rest }: Labelled & ComponentProps<"input"> & { checked: boolean }) {
  return (
    <label className="switch">
      <input type="checkbox" role="switch" aria-checked={rest.checked} {...rest} />
      <span className="field">
        <strong>{label}</strong>
        {hint && <span className="muted small">{hint}</span>}
      </span>
    </label>
  );
}

export function SearchBox(props: { label: string; value: string; onChange: (value: string) => void }) {
  return (
    <div className="search">
      <Search aria-hidden />
      <input
        className="input"
        type="search"
        aria-label={props.label}
        placeholder={props.label}
        value={props.value}
        onChange={(event) => props.onChange(event.target.value)}
      />
    </div>
  );
}

/** For a message box: Enter sends, and Shift+Enter starts a new line. */
export function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
