import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, ChevronsLeft, ChevronsRight, DecimalsArrowRight, Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, exactBody } from "../api/client";
import type { Table } from "../api/runs";
import { Button, IconButton } from "../design/Button";
import { Menu, MenuDownload } from "../design/Menu";
import { Badge, ErrorNotice } from "../design/Notice";
import { isRoundable } from "../values/cells";
import { formatCount, plural } from "../values/format";
import { type CellAddress, Grid, type Sort } from "./Grid";

const pageSize = 50;
const formats = { csv: "CSV", xlsx: "Excel", parquet: "Parquet", arrow: "Arrow", json: "JSON" };

/** The whole table as it is on screen: in the same order, with instants in the same zone. */
function DownloadMenu({ path, name, sort }: { path: string; name: string; sort?: Sort }) {
  const order = sort && { sort: sort.column, descending: String(sort.descending) };
  return (
    <Menu label="Download" icon={Download} showLabel>
      {Object.entries(formats).map(([format, label]) => (
        <MenuDownload
          key={format}
          name={`${name}.${format}`}
          href={`${path}?${new URLSearchParams({ format, zone: "source", ...order })}`}
        >
          {label}
        </MenuDownload>
      ))}
    </Menu>
  );
}

function Pager({ page, rowCount, onPage }: { page: number; rowCount: number; onPage: (page: number) => void }) {
  const last = Math.ceil(rowCount / pageSize) - 1;
  if (last < 1) return <span>{plural(rowCount, "row")}</span>;
  const moves = [
    { label: "First page", icon: ChevronsLeft, to: 0 },
    { label: "Previous page", icon: ChevronLeft, to: Math.max(0, page - 1) },
    { label: "Next page", icon: ChevronRight, to: Math.min(last, page + 1) },
    { label: "Last page", icon: ChevronsRight, to: last },
  ];
  return (
    <>
      <span aria-live="polite">
        {formatCount(page * pageSize + 1)}–{formatCount(Math.min(rowCount, (page + 1) * pageSize))} of{" "}
        {plural(rowCount, "row")}
      </span>
      {moves.map(({ to, ...move }) => (
        <IconButton key={move.label} {...move} disabled={to === page} onClick={() => onPage(to)} />
      ))}
    </>
  );
}

function nextSort(sort: Sort | undefined, column: string): Sort | undefined {
  if (sort?.column !== column) return { column, descending: false };
  return sort.descending ? undefined : { column, descending: true };
}

interface ResultTableProps {
  runId: string;
  stepId: string;
  name: string;
  /** The first rows, which came with the step. The rest, and every sort, come from the server. */
  head: Table;
  locale: string;
  marked?: CellAddress;
  /** Long fractions start out shortened, with a button for every digit. */
  rounded?: boolean;
  /** More controls for its bar. */
  children?: ReactNode;
}

export function ResultTable({ runId, stepId, name, head, locale, marked, rounded, children }: ResultTableProps) {
  const [page, setPage] = useState(Math.floor((marked?.row ?? 0) / pageSize));
  const [sort, setSort] = useState<Sort>();
  const [everyDigit, setEveryDigit] = useState(false);
  const offset = page * pageSize;
  const inHead = !sort && Math.min(offset + pageSize, head.row_count) <= head.rows.length;
  const fromHead = { offset, rows: head.rows.slice(offset, offset + pageSize) };
  const shown = useQuery({
    queryKey: ["rows", stepId, page, sort],
    staleTime: Number.POSITIVE_INFINITY,
    // Someone is waiting for these rows, so a failure is shown at once.
    retry: false,
    initialData: inHead ? fromHead : undefined,
    placeholderData: keepPreviousData,
    async queryFn() {
      const query = { offset, limit: pageSize, sort: sort?.column, descending: sort?.descending };
      const params = { path: { id: runId, name: stepId }, query };
      const table = await exactBody<Table>(api.GET("/v1/runs/{id}/steps/{name}/result", { params, parseAs: "text" }));
      return { offset, rows: table.rows };
    },
  });
  const { rows } = shown.data ?? fromHead;
  const roundable =
    rounded &&
    head.columns.some(({ type }, index) =>
      isRoundable(
        rows.map((row) => row[index] ?? null),
        type,
      ),
    );
  function showFirstRows() {
    setSort(undefined);
    setPage(0);
  }
  const recovery = (
    <>
      <Button onClick={() => shown.refetch()}>Try again</Button>
      {head.rows.length > 0 && <Button onClick={showFirstRows}>Back to the first rows</Button>}
    </>
  );
  return (
    <div>
      {shown.error ? (
        <ErrorNotice error={shown.error} actions={recovery} />
      ) : (
        <Grid
          locale={locale}
          timeZone={head.time_zone}
          rounded={rounded && !everyDigit}
          label={`Table ${name}`}
          columns={head.columns}
          {...(shown.data ?? fromHead)}
          marked={sort ? undefined : marked}
          sort={sort}
          busy={shown.isFetching}
          onSort={(column) => {
            setSort(nextSort(sort, column));
            setPage(0);
          }}
        />
      )}
      <div className="card-bar">
        <Pager page={page} rowCount={head.row_count} onPage={setPage} />
        {head.truncated && <Badge tone="warning">Cut at the row limit</Badge>}
        <span className="grow" />
        {roundable && (
          <Button
            variant="quiet"
            icon={DecimalsArrowRight}
            aria-pressed={everyDigit}
            onClick={() => setEveryDigit(!everyDigit)}
          >
            Every digit
          </Button>
        )}
        {children}
        <DownloadMenu path={`/v1/runs/${runId}/steps/${stepId}/result`} name={name} sort={sort} />
      </div>
    </div>
  );
}
