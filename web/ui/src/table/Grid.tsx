import { ArrowDown, ArrowUp } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import type { Table } from "../api/runs";
import { Scroller } from "../design/Scroller";
import { cellWriter, isNumeric, type Spelling } from "../values/cells";
import { shownZone } from "../values/dates";
import "./table.css";

type Column = { name: string; type: string };

export interface Sort {
  column: string;
  descending: boolean;
}

export interface CellAddress {
  row: number;
  column: string;
}

interface GridProps extends Spelling {
  label: string;
  columns: Column[];
  rows: Table["rows"];
  /** The index of the first row in the whole table. */
  offset?: number;
  marked?: CellAddress;
  sort?: Sort;
  busy?: boolean;
  /** Said in place of rows. */
  empty?: string;
  onSort?: (column: string) => void;
  /** Replaces the type's name under each column's. */
  typeControl?: (column: Column) => ReactNode;
}

function reveal(cell: HTMLElement | null) {
  cell?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function Heading({ column, sort, onSort, typeControl, timeZone, rounded }: { column: Column } & GridProps) {
  const order = sort?.column === column.name ? (sort.descending ? "descending" : "ascending") : undefined;
  const Arrow = order === "descending" ? ArrowDown : ArrowUp;
  return (
    <th scope="col" aria-sort={order} className={isNumeric(column.type) ? "numeric" : undefined}>
      {onSort ? (
        <button type="button" onClick={() => onSort(column.name)}>
          {column.name}
          {order && <Arrow aria-hidden />}
        </button>
      ) : (
        column.name
      )}
      <span className={rounded && column.type !== "timestamptz" ? "visually-hidden" : "grid-type"}>
        {typeControl?.(column) ?? column.type}
        {column.type === "timestamptz" && ` · ${shownZone(timeZone)}`}
      </span>
    </th>
  );
}

function Cell({ text, type, marked }: { text: string | null; type: string; marked: boolean }) {
  return (
    <td
      ref={marked ? reveal : undefined}
      aria-current={marked || undefined}
      className={isNumeric(type) ? "numeric" : ""}
    >
      {text === null ? (
        <i className="muted">null</i>
      ) : text.length > 60 ? (
        <div className="grid-long">{text}</div>
      ) : (
        text
      )}
    </td>
  );
}

export function Grid(props: GridProps) {
  const { offset = 0, marked } = props;
  const box = useRef<HTMLDivElement>(null);
  const shownOffset = useRef(offset);
  // Another page starts at its first row, and stays at the columns that were in view.
  useLayoutEffect(() => {
    if (shownOffset.current !== offset) box.current?.scrollTo({ top: 0 });
    shownOffset.current = offset;
  }, [offset]);
  const columns = props.columns.map((column, index) => ({
    ...column,
    write: cellWriter(
      props.rows.map((cells) => cells[index] ?? null),
      column.type,
      props,
    ),
  }));
  const rows = props.rows.map((cells, index) => ({ cells, row: offset + index }));
  return (
    <Scroller ref={box} label={props.label} className="grid" aria-busy={props.busy}>
      <table>
        <thead>
          <tr>
            <td className="grid-number" />
            {columns.map((column) => (
              <Heading key={column.name} column={column} {...props} />
            ))}
            <td className="grid-filler" />
          </tr>
        </thead>
        <tbody>
          {rows.map(({ cells, row }) => (
            <tr key={row}>
              <th scope="row" className="grid-number">
                {row + 1}
              </th>
              {columns.map(({ name, type, write }, index) => (
                <Cell
                  key={name}
                  text={cells[index] === null ? null : write(cells[index] ?? "")}
                  type={type}
                  marked={marked?.row === row && marked.column === name}
                />
              ))}
              <td className="grid-filler" />
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p className="grid-empty muted">{props.empty ?? "No rows"}</p>}
    </Scroller>
  );
}
