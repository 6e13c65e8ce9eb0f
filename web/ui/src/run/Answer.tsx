import type { ReactNode } from "react";
import type { Schemas } from "../api/client";

export type Figure = Schemas["Figure"];

interface AnswerProps {
  text: string;
  figures: Figure[];
  selected?: Figure;
  onSelect: (figure: Figure | undefined) => void;
}

/** The model's words as plain text, with each figure a button that leads to its cell. */
export function Answer({ text, figures, selected, onSelect }: AnswerProps) {
  // Offsets count code points, where a JavaScript string counts UTF-16 units.
  const characters = [...text];
  const parts: ReactNode[] = [];
  let done = 0;
  for (const figure of figures.toSorted((a, b) => a.offset - b.offset)) {
    const end = figure.offset + [...figure.text].length;
    if (!figure.text || figure.offset < done || characters.slice(figure.offset, end).join("") !== figure.text) continue;
    const open = selected?.offset === figure.offset;
    parts.push(
      characters.slice(done, figure.offset).join(""),
      <button
        key={figure.offset}
        type="button"
        className="figure"
        title={`From ${figure.step}.${figure.column}, row ${figure.row + 1}`}
        aria-expanded={open}
        onClick={() => onSelect(open ? undefined : figure)}
      >
        {figure.text}
      </button>,
    );
    done = end;
  }
  return (
    <p className="answer">
      {parts}
      {characters.slice(done).join("")}
    </p>
  );
}
