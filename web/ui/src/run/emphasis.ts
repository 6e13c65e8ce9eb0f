export type Style = "plain" | "strong" | "code" | "mark";

const marked = /\*\*(?=\S)[^\n]*?\S\*\*|`[^`\n]+`/g;

/**
 * Gives each character its style. Models write **bold** and `code` even when asked for plain words; "mark" is one of
 * those signs. Characters that came from a cell are never signs.
 */
export function stylesOf(characters: string[], fromCell: (index: number) => boolean): Style[] {
  const styles: Style[] = characters.map(() => "plain");
  // One UTF-16 unit for each character, so that a match's index is an index into characters.
  const masked = characters.map((character, index) => (fromCell(index) || character.length > 1 ? "x" : character));
  for (const { 0: match, index } of masked.join("").matchAll(marked)) {
    const [style, width] = match.startsWith("`") ? (["code", 1] as const) : (["strong", 2] as const);
    styles.fill("mark", index, index + match.length).fill(style, index + width, index + match.length - width);
  }
  return styles;
}
