import type { Schemas } from "../api/client";

export type Figure = Schemas["Figure"];
export type Claim = Schemas["Claim"];
type Span = Schemas["Span"];

/** Words with the places in them that came from cells, that cells decided, and that the model made up. */
export interface Wording {
  text?: string;
  figures?: Figure[];
  claims?: Claim[];
  ungrounded?: Span[];
}

/** What a reader clicked: a figure or words, with the branches that enclose it, outer ones first. */
export interface Picked {
  figure?: Figure;
  claims: Claim[];
}

/** A character of the wording and what it is part of. */
export interface Marked extends Picked {
  character: string;
  invented: boolean;
}

/** Offsets count code points, where a JavaScript string counts UTF-16 units. */
export function markCharacters({ text = "", figures = [], claims = [], ungrounded = [] }: Wording): Marked[] {
  const marked: Marked[] = [...text].map((character) => ({ character, claims: [], invented: false }));
  function within(span: Span) {
    const covered = marked.slice(span.offset, span.offset + [...span.text].length);
    return textOf(covered) === span.text ? covered : [];
  }
  for (const figure of figures) for (const each of within(figure)) each.figure = figure;
  for (const claim of claims) for (const each of within(claim)) each.claims.push(claim);
  for (const span of ungrounded) for (const each of within(span)) each.invented = true;
  return marked;
}

export function textOf(marked: Marked[]) {
  return marked.map(({ character }) => character).join("");
}

/** The figure, or else the innermost claim: what a click there is about. */
export function subjectOf(picked: Picked | undefined) {
  return picked?.figure ?? picked?.claims.at(-1);
}

/** Joins neighbours that are part of the same thing. */
export function stretchesOf(marked: Marked[]) {
  const stretches: (Marked & { text: string })[] = [];
  for (const each of marked) {
    const last = stretches.at(-1);
    if (last && subjectOf(last) === subjectOf(each) && last.invented === each.invented) last.text += each.character;
    else stretches.push({ ...each, text: each.character });
  }
  return stretches;
}
