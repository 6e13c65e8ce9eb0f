import {
  ArrowRight,
  ChartArea,
  ChartCandlestick,
  ChartColumn,
  ChartLine,
  ChartPie,
  ChartScatter,
  Grid3x3,
  LayoutDashboard,
  type LucideIcon,
} from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { type Analysis, titleOf, useAnalyses } from "../analyses/analyses";
import { type Source, useCatalog } from "../api/sources";
import { Button } from "../design/Button";
import { useAction } from "../design/useAction";
import { isCompiled, metricsPath, useKnowledge } from "../metrics/definitions";
import { columnTitle, formatCount } from "../values/format";
import { useSwitches } from "./preferences";
import type { Asker } from "./useAsk";

const shownPlans = 6;
const shownMetrics = 12;

const markIcons: Record<string, LucideIcon> = {
  line: ChartLine,
  area: ChartArea,
  point: ChartScatter,
  heatmap: Grid3x3,
  pie: ChartPie,
  box: ChartCandlestick,
};

function iconOf({ plan }: Analysis) {
  const charts = [plan?.chart, ...(plan?.show ?? []).filter(({ kind }) => kind === "chart")].filter(Boolean);
  return charts.length > 1 ? LayoutDashboard : (markIcons[charts[0]?.mark ?? ""] ?? ChartColumn);
}

interface StartersProps {
  source: Source;
  asker: Asker;
}

function Examples({ source, asker }: StartersProps) {
  const { options } = useSwitches();
  const tables = useCatalog(source.name).data ?? [];
  const ask = useAction({ mutationFn: (question: string) => asker.ask({ question, ...options }) });
  const questions = source.suggestions.length
    ? source.suggestions
    : tables.slice(0, 2).map((table) => `Summarize the table ${table.sql_name}.`);
  if (questions.length === 0) return null;
  return (
    <section className="stack tight" aria-label="Example questions">
      <h3 className="eyebrow">Example questions</h3>
      <ul className="examples">
        {[...new Set(questions)].map((question) => (
          <li key={question}>
            <button type="button" disabled={ask.isPending} onClick={() => ask.mutate(question)}>
              <span className="grow">{question}</span>
              <ArrowRight aria-hidden />
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

function ReadyPlans({ source, asker }: StartersProps) {
  const [all, setAll] = useState(false);
  const start = useAction({ mutationFn: (name: string) => asker.runAnalysis(name) });
  const blocksOf = ({ plan }: Analysis) => plan?.show?.length ?? 0;
  const ready = (useAnalyses().data ?? [])
    .filter((analysis) => analysis.ready && analysis.source === source.name)
    .sort((a, b) => blocksOf(b) - blocksOf(a));
  if (ready.length === 0) return null;
  return (
    <section className="stack tight" aria-label="Ready plans">
      <h3 className="eyebrow">Ready plans · no model needed</h3>
      <ul className="tiles">
        {ready.slice(0, all ? undefined : shownPlans).map((analysis) => {
          const Icon = iconOf(analysis);
          return (
            <li key={analysis.name}>
              <button
                type="button"
                className="card tile ready-plan"
                disabled={start.isPending}
                onClick={() => start.mutate(analysis.name)}
              >
                <Icon aria-hidden />
                {analysis.question || titleOf(analysis)}
              </button>
            </li>
          );
        })}
      </ul>
      {!all && ready.length > shownPlans && (
        <Button variant="quiet" onClick={() => setAll(true)}>
          Show all {formatCount(ready.length)}
        </Button>
      )}
    </section>
  );
}

function MetricLinks({ source }: { source: string }) {
  const metrics = useKnowledge(source).data?.metrics?.filter((metric) => isCompiled(metric) && !metric.hidden) ?? [];
  if (metrics.length === 0) return null;
  return (
    <section className="stack tight" aria-label="Metrics">
      <h3 className="eyebrow">Metrics</h3>
      <div className="row wrap">
        {metrics.slice(0, shownMetrics).map(({ name, description }) => (
          <Link key={name} className="button chip" to={metricsPath(source, name)} title={description}>
            {columnTitle(name)}
          </Link>
        ))}
        {metrics.length > shownMetrics && <Link to={metricsPath(source)}>All {formatCount(metrics.length)}</Link>}
      </div>
    </section>
  );
}

/** What one click can start on a source. */
export function Starters(props: StartersProps) {
  return (
    <>
      <Examples {...props} />
      <ReadyPlans {...props} />
      <MetricLinks source={props.source.name} />
    </>
  );
}
