import type { Nodes } from "mdast";
import { createElement, Fragment, type ReactNode, useMemo } from "react";
import { parseMarkdown } from "./markdown";
import { type Figure, type Marked, markCharacters, type Picked, stretchesOf, subjectOf, type Wording } from "./marks";

export interface Picking {
  picked?: Picked;
  onPick: (picked: Picked | undefined) => void;
}

interface PressableProps {
  className: string;
  title: string;
  open: boolean;
  onPress: () => void;
  children: string;
}

function Pressable({ open, onPress, ...rest }: PressableProps) {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a button cannot wrap with its sentence, and parts from its brackets.
    <span
      role="button"
      tabIndex={0}
      aria-expanded={open}
      onClick={onPress}
      onKeyDown={(event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        onPress();
      }}
      {...rest}
    />
  );
}

export function FigureButton({ figure, claims = [], picked, onPick }: Partial<Picked> & Picking & { figure: Figure }) {
  const { step, column, row, count, text } = figure;
  const open = picked?.figure === figure;
  return (
    <Pressable
      className="figure"
      title={count ? `The rows of ${step}` : `From ${step}.${column}, row ${row + 1}`}
      open={open}
      onPress={() => onPick(open ? undefined : { figure, claims })}
    >
      {text}
    </Pressable>
  );
}

/** A longer claim is a whole sentence. Underlined, it would drown the few words that turn on a condition. */
const longestUnderlined = 40;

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
  return (
    <Pressable
      className={claim.text.length > longestUnderlined ? "claim long" : "claim"}
      title={`Because ${claim.condition}`}
      open={open}
      onPress={() => picking.onPick(open ? undefined : { claims })}
    >
      {text}
    </Pressable>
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
