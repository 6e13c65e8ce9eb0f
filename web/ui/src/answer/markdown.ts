import type { Literal } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import type { Marked } from "./marks";

/** These stay as they were typed, so a model's words can neither link nor load anything. */
const leftAsText = [
  "autolink",
  "characterReference",
  "codeIndented",
  "definition",
  "htmlFlow",
  "htmlText",
  "labelEnd",
  "labelStartImage",
  "labelStartLink",
  "setextUnderline",
];

/**
 * Parses a copy with a letter in place of each character that may not be markup: those of a cell, and the star in
 * price*quantity. The copy has one UTF-16 unit for each character, so a node's offsets are indexes into `marked`.
 */
export function parseMarkdown(marked: Marked[]) {
  const masked = marked
    .map(({ character, figure }) => (figure || character.length > 1 || character === "\0" ? "x" : character))
    .join("")
    .replace(/(?<=[\p{L}\d)])\*(?=[\p{L}\d(])/gu, "x");

  /** A node's value is its source without the signs, escapes and indentation. */
  function charactersOf({ type, value, position }: Literal) {
    const start = position?.start.offset ?? 0;
    let index = type === "code" ? masked.indexOf("\n", start) : start;
    return value.split("").flatMap((unit) => {
      const found = masked.indexOf(unit, index);
      if (found < 0) return [];
      index = found + 1;
      return marked[found] ?? [];
    });
  }
  return { root: fromMarkdown(masked, { extensions: [{ disable: { null: leftAsText } }] }), charactersOf };
}
