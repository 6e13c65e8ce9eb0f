import { Table2 } from "lucide-react";
import { useState } from "react";
import type { Block, Run, Step } from "../api/runs";
import { Button } from "../design/Button";
import { Scroller } from "../design/Scroller";
import { StepTable } from "../run/Result";
import { columnTitle, formatCount, plural } from "../values/format";

type Excerpt = NonNullable<Block["excerpt"]>;

function Formatted({ columns, numeric, rows, label }: Excerpt & { label: string }) {
  const alignment = (column: number) => (numeric[column] ? "numeric" : undefined);
  return (
    <Scroller label={label} className="excerpt">
      <table className="records">
        <thead>
          <tr>
            {columns.map((name, column) => (
              <th key={column} scope="col" className={alignment(column)}>
                {columnTitle(name)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((text, column) => (
                <td key={column} className={alignment(column)}>
                  {text}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p className="grid-empty muted">No rows</p>}
    </Scroller>
  );
}

/** A table's first rows as the plan formats them. One click gives all its rows and digits. */
export function TableBlock({ run, step, block: { excerpt, title } }: { run: Run; step?: Step; block: Block }) {
  const [whole, setWhole] = useState(false);
  const toggle = step?.result && excerpt && (
    <Button variant="quiet" icon={Table2} aria-pressed={whole} onClick={() => setWhole(!whole)}>
      {excerpt.rows.length < excerpt.row_count ? "Every row and digit" : "Every digit"}
    </Button>
  );
  return (
    <div className="card table-block">
      {title && <h4>{title}</h4>}
      {excerpt && !whole ? (
        <>
          <Formatted {...excerpt} label={title || `Table ${step?.name ?? ""}`} />
          <div className="card-bar">
            <span className="grow">
              {excerpt.rows.length < excerpt.row_count && `The first ${formatCount(excerpt.rows.length)} of `}
              {plural(excerpt.row_count, "row")}
            </span>
            {toggle}
          </div>
        </>
      ) : (
        step && (
          <StepTable run={run} step={step}>
            {toggle}
          </StepTable>
        )
      )}
    </div>
  );
}
