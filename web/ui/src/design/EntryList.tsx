import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button, IconButton } from "./Button";
import { Options } from "./Field";
import "./entries.css";

export interface EntryField<T> {
  key: keyof T & string;
  label: string;
  /** Short names are narrow; code is set in the code font on a line of its own. */
  shape?: "name" | "code";
  /** The id of a datalist that suggests values. */
  list?: string;
  options?: string[];
  hidden?: (entry: T) => boolean;
}

interface EntryListProps<T> {
  noun: string;
  fields: EntryField<T>[];
  entries: T[] | null | undefined;
  onChange: (entries: T[]) => void;
  /** More controls under an entry's fields. */
  children?: (entry: T, change: (entry: T) => void) => ReactNode;
}

/** Edits a list of records whose fields are all text. */
export function EntryList<T extends object>({ noun, fields, onChange, children, ...props }: EntryListProps<T>) {
  const entries = props.entries ?? [];
  const blank = Object.fromEntries(fields.map(({ key, options }) => [key, options?.[0] ?? ""])) as T;
  return (
    <div className="entries">
      {entries.map((entry, index) => (
        <div key={index} className="entry">
          <div className="entry-fields">
            {fields.map(({ key, label, shape, list, options, hidden }) => {
              if (hidden?.(entry)) return null;
              const control = {
                "aria-label": `${label} of ${noun} ${index + 1}`,
                placeholder: label,
                value: String(entry[key] ?? ""),
                onChange: (event: { target: { value: string } }) =>
                  onChange(entries.with(index, { ...entry, [key]: event.target.value })),
              };
              if (options)
                return (
                  <select key={key} className="input entry-name" {...control}>
                    <Options values={options} />
                  </select>
                );
              if (shape === "name")
                return <input key={key} className="input entry-name" list={list} required {...control} />;
              return (
                <textarea
                  key={key}
                  className={shape ? "input mono" : "input"}
                  rows={1}
                  spellCheck={!shape}
                  {...control}
                />
              );
            })}
            {children?.(entry, (changed) => onChange(entries.with(index, changed)))}
          </div>
          <IconButton
            label={`Remove ${noun} ${index + 1}`}
            icon={X}
            onClick={(event) => {
              // A dialog learns of unsaved edits from input events.
              event.currentTarget.dispatchEvent(new Event("input", { bubbles: true }));
              onChange(entries.toSpliced(index, 1));
            }}
          />
        </div>
      ))}
      <Button variant="quiet" icon={Plus} onClick={() => onChange([...entries, blank])}>
        Add a {noun}
      </Button>
    </div>
  );
}
