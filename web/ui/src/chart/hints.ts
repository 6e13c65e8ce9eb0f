import type { Schemas } from "../api/client";

export type Hint = Omit<Schemas["ChartEdit"], "block" | "step">;

/** A spec's usermeta.quern. */
export interface Editing {
  mark: string;
  /** The marks that suit the table. */
  marks: string[];
  drawable: string[];
  /** With the columns filled in. */
  hint: Hint;
  /** Those that the mark takes beside x, y, title and format. */
  keys: (keyof Hint)[];
  columns: { name: string; title: string; role: "measure" | "time" | "category" }[];
}

export function editingOf(spec: Record<string, unknown> | null | undefined) {
  return (spec?.usermeta as { quern?: Editing } | undefined)?.quern;
}

/** Where changes to a run's charts are stored. */
export interface ChartKeeper {
  keep: (edit: Schemas["ChartEdit"]) => Promise<unknown>;
  /** Given where others would see a change: it is then stored by a button with this label, and not at once. */
  label?: string;
}

const withOverlays = ["line", "area", "bar", "point"];

/** Another mark keeps the keys that it can draw. */
export function withMark(hint: Hint, mark: string): Hint {
  const { x, y, color, title, format, stack: _stack, sort: _sort, ...overlays } = hint;
  return { ...(withOverlays.includes(mark) && overlays), mark, x, y, color, title, format };
}
