import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import shell from "highlight.js/lib/languages/bash";
import javascript from "highlight.js/lib/languages/javascript";
import python from "highlight.js/lib/languages/python";
import sql from "highlight.js/lib/languages/sql";
import { createLowlight } from "lowlight";
import { useMemo } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import { CopyButton } from "../design/CopyButton";
import "./code.css";

const highlighter = createLowlight({ sql, python, shell, javascript });
highlighter.registerAlias({ sql: ["metrics", "explain"] });
const languageNames: Record<string, string> = {
  sql: "SQL",
  metrics: "Metrics",
  explain: "Explain",
  python: "Python",
  shell: "Shell",
  javascript: "JavaScript",
};

export function languageName(kind: string) {
  return languageNames[kind] ?? kind;
}

interface CodeProps {
  code: string;
  language: string;
}

/** Highlighting goes from a syntax tree to elements, so code never passes through HTML. */
function Highlighted({ code, language }: CodeProps) {
  return useMemo(
    () =>
      highlighter.registered(language)
        ? toJsxRuntime(highlighter.highlight(language, code), { Fragment, jsx, jsxs })
        : code,
    [code, language],
  );
}

export function Code(props: CodeProps) {
  return (
    <div className="code">
      <pre>
        <Highlighted {...props} />
      </pre>
      <CopyButton text={props.code} label="Copy code" />
    </div>
  );
}

interface CodeEditorProps extends CodeProps {
  label: string;
  autoFocus?: boolean;
  onChange: (code: string) => void;
}

/** A transparent text area over its highlighted copy: native editing, undo and Tab. Ctrl+Enter submits its form. */
export function CodeEditor({ code, language, label, autoFocus, onChange }: CodeEditorProps) {
  return (
    <div className="code code-editor">
      <pre aria-hidden>
        <Highlighted code={`${code}\n`} language={language} />
      </pre>
      <textarea
        aria-label={label}
        placeholder={label}
        value={code}
        rows={1}
        spellCheck={false}
        autoCapitalize="off"
        // biome-ignore lint/a11y/noAutofocus: the editor replaces the button that asked for it.
        autoFocus={autoFocus}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
        }}
      />
    </div>
  );
}
