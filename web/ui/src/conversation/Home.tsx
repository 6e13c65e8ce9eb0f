import { ArrowRight, Database, Table2 } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { titleOf, useAnalyses } from "../analyses/analyses";
import { type Source, useCatalog } from "../api/sources";
import { Button } from "../design/Button";
import { Empty, Loaded } from "../design/States";
import { useAction } from "../design/useAction";
import { ViewerLanding } from "../reports/ReportsPage";
import { useSession } from "../session/session";
import { TopBar } from "../shell/Page";
import { rowEstimate, SchemaBrowser } from "../sources/SchemaBrowser";
import { plural } from "../values/format";
import { Composer } from "./Composer";
import { useSwitches } from "./preferences";
import { SidePanel } from "./SidePanel";
import { type Asker, useAsk } from "./useAsk";

const shownTables = 9;

function Starters({ title, starters }: { title: string; starters: Map<string, () => Promise<unknown>> }) {
  const start = useAction({ mutationFn: (action: () => Promise<unknown>) => action() });
  if (starters.size === 0) return null;
  return (
    <section className="stack tight" aria-label={title}>
      <h3 className="eyebrow">{title}</h3>
      <ul className="examples">
        {[...starters].map(([label, action]) => (
          <li key={label}>
            <button type="button" disabled={start.isPending} onClick={() => start.mutate(action)}>
              <span className="grow">{label}</span>
              <ArrowRight aria-hidden />
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Examples({ source, asker }: { source: Source; asker: Asker }) {
  const { options } = useSwitches();
  const tables = useCatalog(source.name).data ?? [];
  const ready = useAnalyses().data?.filter((analysis) => analysis.ready && analysis.source === source.name) ?? [];
  const questions = source.suggestions.length
    ? source.suggestions
    : tables.slice(0, 2).map((table) => `Summarize the table ${table.sql_name}.`);
  return (
    <div className="starters">
      <Starters
        title="Example questions"
        starters={new Map(questions.map((question) => [question, () => asker.ask({ question, ...options })]))}
      />
      <Starters
        title="Ready plans · no model needed"
        starters={new Map(ready.map((plan) => [plan.question || titleOf(plan), () => asker.runAnalysis(plan.name)]))}
      />
    </div>
  );
}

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
            </div>
            <Loaded query={asker.sources}>
              {() =>
                source ? (
                  <>
                    <Examples source={source} asker={asker} />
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
