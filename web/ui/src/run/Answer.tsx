import { Fragment, type ReactNode } from "react";
import type { Schemas } from "../api/client";
import { stylesOf } from "./emphasis";

export type Figure = Schemas["Figure"];

interface AnswerProps {
  text: string;
  figures: Figure[];
  selected?: Figure;
  onSelect: (figure: Figure | undefined) => void;
}

const elements = { plain: Fragment, strong: "strong", code: "code" } as const;

/** The figure that each character belongs to, if any. */
function ownersOf(characters: string[], figures: Figure[]) {
  const owners: (Figure | undefined)[] = characters.map(() => undefined);
  for (const figure of figures) {
    const end = figure.offset + [...figure.text].length;
    if (characters.slice(figure.offset, end).join("") === figure.text) owners.fill(figure, figure.offset, end);
  }
  return owners;
}

/** The model's words as text, with each figure a button that leads to its cell. */
export function Answer({ text, figures, selected, onSelect }: AnswerProps) {
  // Offsets count code points, where a JavaScript string counts UTF-16 units.
  const characters = [...text];
  const owners = ownersOf(characters, figures);
  const styles = stylesOf(characters, (index) => owners[index] !== undefined);
  const parts: ReactNode[] = [];
  for (let start = 0, end = 0; start < characters.length; start = end) {
    const [figure, style = "plain"] = [owners[start], styles[start]];
    while (end < characters.length && owners[end] === figure && styles[end] === style) end++;
    if (style === "mark") continue;
    const Styled = elements[style];
    const open = selected?.offset === start;
    parts.push(
      <Styled key={start}>
        {figure ? (
          <button
            type="button"
            className="figure"
            title={`From ${figure.step}.${figure.column}, row ${figure.row + 1}`}
            aria-expanded={open}
            onClick={() => onSelect(open ? undefined : figure)}
          >
            {figure.text}
          </button>
        ) : (
          characters.slice(start, end).join("")
        )}
      </Styled>,
    );
  }
  return <p className="answer">{parts}</p>;
}
