import type { Dimension, Metric } from "./definitions";
import "./metrics.css";

function termsOf(definition: Metric & Partial<Dimension>) {
  const { formula, sql, table, via, filter, time, window, offset, balance, balance_by: balanceBy } = definition;
  return Object.entries({
    Is: formula || sql,
    Over: table,
    Through: via,
    Where: filter,
    "Dated by": time,
    Window: window,
    "Earlier by": offset,
    Balance: balance && [balance, balanceBy?.join(", ")].filter(Boolean).join(" of each "),
  }).filter(([, code]) => code);
}

/** How a metric or a dimension is computed. */
export function Definition({ of }: { of: Metric | Dimension }) {
  return (
    <dl className="definition">
      {termsOf(of).map(([term, code]) => (
        <div key={term}>
          <dt>{term}</dt>
          <dd>
            <code>{code}</code>
          </dd>
        </div>
      ))}
    </dl>
  );
}
