import { useState } from "react";
import { formatBytes, plural } from "../values/format";
import "./code.css";

const keptLines = 10;
const keptCharacters = 1500;

/** Splits long text into its two ends and the middle. A middle too small to be worth a click is not folded. */
function fold(text: string) {
  const lines = text.split("\n");
  const head = lines.slice(0, keptLines).join("\n").slice(0, keptCharacters);
  const tail = lines.slice(-keptLines).join("\n").slice(-keptCharacters);
  const hiddenLines = lines.length - head.split("\n").length - tail.split("\n").length;
  if (hiddenLines < 5 && text.length < 3 * keptCharacters) return null;
  const size = formatBytes(new Blob([text.slice(head.length, -tail.length)]).size);
  return { head, tail, gap: hiddenLines > 0 ? `${plural(hiddenLines, "line")} (${size})` : size };
}

export function Output({ stream, text }: { stream: "stdout" | "stderr"; text: string }) {
  const [unfolded, setUnfolded] = useState(false);
  const trimmed = text.trimEnd();
  if (!trimmed) return null;
  const folded = unfolded ? null : fold(trimmed);
  return (
    <div className={`output ${stream}`}>
      <p className="eyebrow">{stream === "stdout" ? "Output" : "Errors (stderr)"}</p>
      <pre>{folded ? folded.head : trimmed}</pre>
      {folded && (
        <>
          <button type="button" className="output-gap" onClick={() => setUnfolded(true)}>
            Show {folded.gap} folded away
          </button>
          <pre>{folded.tail}</pre>
        </>
      )}
    </div>
  );
}
