import { Database, Table2 } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { useCatalog } from "../api/sources";
import { Button } from "../design/Button";
import { Empty, Loaded } from "../design/States";
import { ViewerLanding } from "../reports/ReportsPage";
import { useSession } from "../session/session";
import { TopBar } from "../shell/Page";
import { rowEstimate, SchemaBrowser } from "../sources/SchemaBrowser";
import { plural } from "../values/format";
import { Composer } from "./Composer";
import { NoModel } from "./NoModel";
import { SidePanel } from "./SidePanel";
import { Starters } from "./Starters";
import { useAsk } from "./useAsk";

const shownTables = 9;

function Tables({ source, onOpen }: { source: string; onOpen: (table: string) => void }) {
  return (
    <section className="stack tight" aria-label="Tables">
      <h3 className="eyebrow">Tables in {source}</h3>
      <Loaded query={useCatalog(source)}>
        {(tables) => (
          <>
            <ul className="tiles">
              {tables.slice(0, shownTables).map((table) => (
                <li key={table.sql_name}>
                  <button type="button" className="card tile" onClick={() => onOpen(table.sql_name)}>
                    <span className="row">
                      <Table2 className="muted" aria-hidden />
                      <strong className="clip">{table.name}</strong>
                      <span className="muted small clip">{rowEstimate(table)}</span>
                    </span>
                    <span className="muted small clip">{table.columns.map((column) => column.name).join(", ")}</span>
                  </button>
                </li>
              ))}
            </ul>
            {tables.length === 0 && <p className="muted">This source has no tables that you may read.</p>}
            {tables.length > shownTables && (
              <Button variant="quiet" onClick={() => onOpen("")}>
                Browse all {plural(tables.length, "table")}
              </Button>
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}

export function Home() {
  const { canRun } = useSession();
  const asker = useAsk();
  const { source } = asker;
  // The table that the schema panel opens on; empty for none, undefined while the panel is closed.
  const [browsing, setBrowsing] = useState<string>();
  if (!canRun) return <ViewerLanding />;
  const addSource = (
    <Link to="/sources" className="button">
      Add a source
    </Link>
  );
  return (
    <>
      <TopBar title="New conversation">
        {source && (
          <Button
            variant="quiet"
            icon={Table2}
            aria-pressed={browsing !== undefined}
            onClick={() => setBrowsing(browsing === undefined ? "" : undefined)}
          >
            <span className="wide-only">Schema</span>
          </Button>
        )}
      </TopBar>
      <div className="with-panel">
        <div className="scroll-y">
          <div className="column home stack loose">
            <div className="stack">
              <h2>What would you like to know?</h2>
              <Composer
                asker={asker}
                placeholder={source ? `Ask about ${source.name}, or drop a file` : "Ask, or drop a file"}
              />
              <NoModel />
            </div>
            <Loaded query={asker.sources}>
              {() =>
                source ? (
                  <>
                    <Starters source={source} asker={asker} />
                    <Tables source={source.name} onOpen={setBrowsing} />
                  </>
                ) : (
                  <Empty icon={Database} title="No data yet" action={addSource}>
                    Connect a database, or drop a CSV, Excel or Parquet file on this page.
                  </Empty>
                )
              }
            </Loaded>
          </div>
        </div>
        {source && browsing !== undefined && (
          <SidePanel title="Schema" onClose={() => setBrowsing(undefined)}>
            <SchemaBrowser key={browsing} source={source.name} opened={browsing} onRun={asker.ask} />
          </SidePanel>
        )}
      </div>
    </>
  );
}
