import type { ReactNode } from "react";
import { Scroller } from "./Scroller";

export interface RecordColumn<T> {
  title: string;
  cell: (item: T) => ReactNode;
  numeric?: boolean;
  /** The title is read out but not drawn, as for a column of buttons. */
  untitled?: boolean;
}

interface RecordsProps<T> {
  label: string;
  items: T[];
  columns: RecordColumn<T>[];
  keyOf: (item: T) => string | number;
  empty?: string;
}

/** A plain list of Quern's own objects. Query results use ResultTable. */
export function Records<T>({ label, items, columns, keyOf, empty }: RecordsProps<T>) {
  if (items.length === 0) return <p className="card padded muted">{empty}</p>;
  const align = (column: RecordColumn<T>) => (column.untitled ? "actions" : column.numeric ? "numeric" : undefined);
  return (
    <Scroller label={label} className="card">
      <table className="records">
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} className={align(column)}>
                <span className={column.untitled ? "visually-hidden" : undefined}>{column.title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item) => (
            <tr key={keyOf(item)}>
              {columns.map((column) => (
                <td key={column.title} className={align(column)}>
                  {column.cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
