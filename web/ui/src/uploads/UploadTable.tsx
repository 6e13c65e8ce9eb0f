import { SlidersHorizontal } from "lucide-react";
import type { Schemas } from "../api/client";
import { FormDialog, type FormValues } from "../design/Dialog";
import { Options, SelectField, TextField } from "../design/Field";
import { Opener } from "../design/Opener";
import { Grid } from "../table/Grid";
import { plural } from "../values/format";

export type Correction = Schemas["UploadCorrection"];
type Table = Schemas["UploadTable"];
type ColumnType = NonNullable<Correction["types"]>[string];

const types = [
  "text",
  "integer",
  "decimal",
  "float",
  "boolean",
  "date",
  "timestamp",
  "timestamptz",
  "time",
  "interval",
];

const choices = [
  { name: "date_order", label: "01/02/2024 means", options: { day_first: "1 February", month_first: "January 2" } },
  { name: "decimal_mark", label: "1,250 means", options: { ".": "More than a thousand", ",": "One and a quarter" } },
  { name: "keep_all_rows", label: "Totals, footnotes and repeated headers", options: { true: "Keep them as rows" } },
  {
    name: "separator",
    label: "Separator of a text file",
    options: { ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar" },
  },
] as const;

interface UploadTableProps {
  table: Table;
  correction: Correction;
  timeZone?: string;
  busy: boolean;
  /** Absent for a caller who may only look. */
  onCorrect?: (correction: Correction) => Promise<unknown>;
}

function correctionOf(value: FormValues, table: Table, earlier: Correction): Correction {
  const chosen = {
    header_row: Number(value("header_row")),
    date_order: (value("date_order") || undefined) as Correction["date_order"],
    decimal_mark: value("decimal_mark") || undefined,
    keep_all_rows: value("keep_all_rows") === "true",
    separator: value("separator") || undefined,
    encoding: value("encoding") || undefined,
  };
  const sameHeader = chosen.header_row === table.header_row;
  // Types are chosen by column name, so they go when the names may change.
  const sameNames = sameHeader && chosen.separator === earlier.separator && chosen.encoding === earlier.encoding;
  return {
    ...chosen,
    header_row: sameHeader ? earlier.header_row : chosen.header_row,
    types: sameNames ? earlier.types : undefined,
  };
}

function Reading({ table, correction, onCorrect }: Required<Omit<UploadTableProps, "timeZone">>) {
  return (
    <Opener label="Correct the reading" icon={SlidersHorizontal} variant="quiet">
      {(close) => (
        <FormDialog
          title={`How to read ${table.name}`}
          submitLabel="Read again"
          onClose={close}
          onSubmit={(value) => onCorrect(correctionOf(value, table, correction))}
        >
          <TextField
            label="Header row"
            hint="The row with the column names, from 1. Enter 0 if there is none."
            name="header_row"
            type="number"
            min={0}
            required
            defaultValue={table.header_row}
          />
          {choices.map(({ name, label, options }) => (
            <SelectField key={name} label={label} name={name} defaultValue={String(correction[name] ?? "")}>
              <option value="">Let Quern decide</option>
              {Object.entries(options).map(([value, text]) => (
                <option key={value} value={value}>
                  {text}
                </option>
              ))}
            </SelectField>
          ))}
          <TextField
            label="Encoding of a text file"
            name="encoding"
            placeholder="Let Quern decide, or such as windows-1250"
            defaultValue={correction.encoding}
          />
        </FormDialog>
      )}
    </Opener>
  );
}

export function UploadTable(props: UploadTableProps) {
  const { table, correction, busy, onCorrect } = props;
  const typeControl = (column: { name: string; type: string }) => (
    <select
      aria-label={`Type of ${column.name}`}
      value={column.type}
      disabled={busy}
      onChange={(event) => {
        const chosen = { ...correction.types, [column.name]: event.target.value as ColumnType };
        // A failure is shown above the file's tables.
        onCorrect?.({ ...correction, types: chosen }).catch(() => {});
      }}
    >
      <Options values={[...new Set([...types, column.type])]} />
    </select>
  );
  return (
    <div className="card">
      <Grid
        label={`Preview of ${table.name}`}
        columns={table.columns}
        rows={table.preview}
        timeZone={props.timeZone}
        busy={busy}
        empty={table.row_count > 0 ? "Viewers are not shown the rows." : undefined}
        typeControl={onCorrect && typeControl}
      />
      <div className="card-bar">
        <span className="grow">
          <code>{table.name}</code>
          {table.sheet && ` · sheet ${table.sheet}`} · {plural(table.row_count, "row")} ·{" "}
          {table.header_row > 0 ? `header in row ${table.header_row}` : "no header row"}
        </span>
        {onCorrect && <Reading {...props} onCorrect={onCorrect} />}
      </div>
    </div>
  );
}
