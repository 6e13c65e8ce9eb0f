import { ChevronRight, KeyRound, Link2, RefreshCw, Rows3 } from "lucide-react";
import { useState } from "react";
import { api, byName, refresh } from "../api/client";
import type { RunRequest } from "../api/runs";
import { type CatalogTable, useCatalog } from "../api/sources";
import { Button, IconButton } from "../design/Button";
import { SearchBox } from "../design/Field";
import { Loaded } from "../design/States";
import { useAction } from "../design/useAction";
import { useSession } from "../session/session";
import { formatCompact, formatCount, plural } from "../values/format";
import "./sources.css";

const shownTables = 200;

export function rowEstimate({ rows, kind }: CatalogTable) {
  if (rows < 0) return kind;
  return rows < 1000 ? plural(rows, "row") : `${formatCompact(rows)} rows`;
}

function Columns({ table }: { table: CatalogTable }) {
  return (
    <ul className="schema-columns">
      {table.columns.map((column) => {
        const target = table.foreign_keys?.find((key) => key.columns.includes(column.name))?.table;
        return (
          <li key={column.name} title={column.samples?.length ? `Such as ${column.samples.join(", ")}` : undefined}>
            <div className="row">
              <code className="clip">{column.name}</code>
              {table.primary_key?.includes(column.name) && <KeyRound role="img" aria-label="Primary key" />}
              {target && <Link2 role="img" aria-label="Refers to" />}
              <span className="grow clip muted">{target}</span>
              <span className="clip muted">{column.type}</span>
            </div>
            {column.comment && <p className="muted">{column.comment}</p>}
          </li>
        );
      })}
    </ul>
  );
}

interface SchemaBrowserProps {
  source: string;
  /** The table that starts open. */
  opened?: string;
  /** Runs the query for a table's first rows. */
  onRun?: (request: RunRequest) => Promise<unknown>;
}

function TableEntry({ table, source, opened, onRun }: SchemaBrowserProps & { table: CatalogTable }) {
  const [open, setOpen] = useState(opened === table.sql_name);
  const title = `First rows of ${table.name}`.slice(0, 200);
  const step = { name: "first_rows", kind: "sql", purpose: title, code: `SELECT * FROM ${table.sql_name} LIMIT 100` };
  const peek = useAction({
    mutationFn: async () => onRun?.({ source, title, chart: false, plan: { steps: [step] } }),
  });
  return (
    <li>
      <button type="button" className="schema-table row" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight className="chevron" aria-hidden />
        <strong className="grow clip">{table.sql_name}</strong>
        <span className="muted small">{rowEstimate(table)}</span>
      </button>
      {open && (
        <div className="schema-detail stack tight">
          {table.comment && <p className="muted">{table.comment}</p>}
          <Columns table={table} />
          {onRun && (
            <Button icon={Rows3} busy={peek.isPending} onClick={() => peek.mutate()}>
              Show the first rows
            </Button>
          )}
        </div>
      )}
    </li>
  );
}

export function SchemaBrowser(props: SchemaBrowserProps) {
  const { canRun } = useSession();
  const [search, setSearch] = useState("");
  const reload = useAction({
    mutationFn: () => api.POST("/v1/sources/{name}/refresh", byName(props.source)),
    onSuccess: () => refresh("catalog"),
  });
  const matches = (name: string) => name.toLowerCase().includes(search.trim().toLowerCase());
  return (
    <div className="stack tight">
      <div className="row">
        <div className="grow">
          <SearchBox label="Search tables and columns" value={search} onChange={setSearch} />
        </div>
        {canRun && (
          <IconButton
            label="Read the schema again"
            icon={RefreshCw}
            busy={reload.isPending}
            onClick={() => reload.mutate()}
          />
        )}
      </div>
      <Loaded query={useCatalog(props.source)}>
        {(tables) => {
          const found = tables.filter((table) => matches(table.sql_name) || table.columns.some((c) => matches(c.name)));
          return (
            <>
              <ul>
                {found.slice(0, shownTables).map((table) => (
                  <TableEntry key={table.sql_name} table={table} {...props} />
                ))}
              </ul>
              {found.length === 0 && <p className="grid-empty muted">No tables found.</p>}
              {found.length > shownTables && (
                <p className="muted small">Search to reach the other {formatCount(found.length - shownTables)}.</p>
              )}
            </>
          );
        }}
      </Loaded>
    </div>
  );
}
