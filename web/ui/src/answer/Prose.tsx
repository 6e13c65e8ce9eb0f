import type { Nodes } from "mdast";
import { createElement, Fragment, type ReactNode, useMemo } from "react";
import { parseMarkdown } from "./markdown";
import { type Figure, type Marked, markCharacters, type Picked, stretchesOf, subjectOf, type Wording } from "./marks";

export interface Picking {
  picked?: Picked;
  onPick: (picked: Picked | undefined) => void;
}

export function FigureButton({ figure, claims = [], picked, onPick }: Partial<Picked> & Picking & { figure: Figure }) {
  const open = picked?.figure === figure;
  return (
    <button
      type="button"
      className="figure"
      title={
        figure.count ? `The rows of ${figure.step}` : `From ${figure.step}.${figure.column}, row ${figure.row + 1}`
      }
      aria-expanded={open}
      onClick={() => onPick(open ? undefined : { figure, claims })}
    >
      {figure.text}
    </button>
  );
}

function Stretch({ text, figure, claims, invented, ...picking }: Marked & Picking & { text: string }) {
  if (figure) return <FigureButton figure={figure} claims={claims} {...picking} />;
  if (invented) {
    return (
      <mark className="invented" title="The model wrote this number itself. No cell holds it.">
        {text}
      </mark>
    );
  }
  const claim = claims.at(-1);
  if (!claim || !/[\p{L}\p{N}]/u.test(text)) return text;
  const open = subjectOf(picking.picked) === claim;
  const toggle = () => picking.onPick(open ? undefined : { claims });
  return (
    // biome-ignore lint/a11y/useSemanticElements: a button cannot wrap over lines, and a claim may be a whole sentence.
    <span
      role="button"
      tabIndex={0}
      className="claim"
      title={`Because ${claim.condition}`}
      aria-expanded={open}
      onClick={toggle}
      onKeyDown={(event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        toggle();
      }}
    >
      {text}
    </span>
  );
}

const tags: Partial<Record<Nodes["type"], string>> = {
  blockquote: "blockquote",
  break: "br",
  code: "pre",
  emphasis: "em",
  inlineCode: "code",
  listItem: "li",
  paragraph: "p",
  strong: "strong",
  thematicBreak: "hr",
};

/** Markdown in which each figure leads to its cell, and each claim to its condition. */
export function Prose({ wording, className = "", ...picking }: Picking & { wording: Wording; className?: string }) {
  const { root, charactersOf } = useMemo(() => parseMarkdown(markCharacters(wording)), [wording]);

  function contentOf(node: Nodes): ReactNode[] {
    if ("children" in node) return node.children.map(elementOf);
    if (!("value" in node)) return [];
    return stretchesOf(charactersOf(node)).map((stretch) => createElement(Stretch, { ...stretch, ...picking }));
  }
  function elementOf(node: Nodes): ReactNode {
    const content = contentOf(node);
    // The question above is the second level.
    if (node.type === "heading") return createElement(node.depth <= 2 ? "h3" : "h4", null, ...content);
    if (node.type === "list") return createElement(node.ordered ? "ol" : "ul", { start: node.start }, ...content);
    return createElement(tags[node.type] ?? Fragment, null, ...content);
  }
  return <div className={`prose ${className}`}>{elementOf(root)}</div>;
}
