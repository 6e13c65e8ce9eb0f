import { BadgeCheck, Bookmark, Code2, Ellipsis, MessageSquare, RefreshCw } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { useNavigate } from "react-router";
import { analysisPath } from "../analyses/analyses";
import { RunAnswer } from "../answer/RunAnswer";
import type { Run } from "../api/runs";
import { useAsk } from "../conversation/useAsk";
import { Button, Spinner } from "../design/Button";
import { Menu, MenuItem } from "../design/Menu";
import { Badge, Notice } from "../design/Notice";
import { Loaded } from "../design/States";
import { useAction } from "../design/useAction";
import { FileCards } from "../files/FileCards";
import { StepCard } from "../run/StepCard";
import { useSession } from "../session/session";
import { columnTitle, formatMoment } from "../values/format";
import type { Item } from "./reports";
import { usePartRun } from "./usePartRun";

/** Takes the title off each chart that would only repeat the part's heading. */
function under(heading: string, run: Run): Run {
  const untitled = (chart: Record<string, unknown>) =>
    String(chart.description).toLowerCase() === heading.toLowerCase() ? { ...chart, title: undefined } : chart;
  const blocks = run.blocks.map((block) => (block.chart ? { ...block, chart: untitled(block.chart) } : block));
  return { ...run, chart: run.chart && untitled(run.chart), blocks };
}

function Outcome({ run, heading, onRetry }: { run: Run; heading: string; onRetry: () => void }) {
  const shown = useMemo(() => under(heading, run), [heading, run]);
  if (run.status !== "succeeded") {
    return (
      <Notice tone="danger" title="This part failed" actions={<Button onClick={onRetry}>Try again</Button>}>
        {run.error?.message ?? "Its run was stopped."}
      </Notice>
    );
  }
  return (
    <>
      <RunAnswer key={run.id} run={shown} />
      <FileCards files={run.steps.flatMap((step) => step.files ?? [])} />
    </>
  );
}

function Steps({ run }: { run: Run }) {
  return (
    <ol className="card steps" aria-label="Steps">
      {run.steps.map((step) => (
        <StepCard key={step.id} run={run} step={step} />
      ))}
    </ol>
  );
}

interface PartProps {
  item: Item;
  /** Undefined while a filter that it needs is not set. */
  params?: Record<string, unknown>;
  /** How often the whole report has been refreshed. */
  round: number;
  /** Stands before its heading. */
  grip?: ReactNode;
  /** More items for its menu. */
  children?: ReactNode;
}

/** One analysis on a report. It runs by itself, and so fails by itself. */
export function Part({ item, params, round, grip, children }: PartProps) {
  const { canRun } = useSession();
  const navigate = useNavigate();
  const asker = useAsk();
  const [ownRounds, setOwnRounds] = useState(0);
  const [stepsShown, setStepsShown] = useState(false);
  const query = usePartRun(item, params, round + ownRounds);
  const run = params && !item.removed ? query.data : undefined;
  const runAgain = () => setOwnRounds(ownRounds + 1);
  const followUp = useAction({ mutationFn: () => asker.runAnalysis(item.analysis, params) });
  const fixed = Object.entries(item.params ?? {}).map(([name, value]) => `${columnTitle(name)}: ${value ?? "not set"}`);

  function content() {
    if (item.removed) {
      return (
        <Notice tone="danger" title="This part failed">
          Saved analysis “{item.analysis}” has been removed.
        </Notice>
      );
    }
    if (!params) return <Notice>Set the filters above, and this part will run.</Notice>;
    return (
      <Loaded query={query}>{(ended) => <Outcome run={ended} heading={item.heading} onRetry={runAgain} />}</Loaded>
    );
  }
  return (
    <article className="card part" aria-label={item.heading} aria-busy={query.isFetching}>
      <header className="row">
        {grip}
        <div className="grow">
          <h2>{item.heading}</h2>
          {fixed.length > 0 && <p className="muted small">{fixed.join(" · ")}</p>}
        </div>
        {(run || children) && (
          <Menu label={`Options of ${item.heading}`} icon={Ellipsis}>
            {run && (
              <>
                {canRun && (
                  <MenuItem icon={MessageSquare} onClick={() => followUp.mutate()}>
                    Ask a follow-up
                  </MenuItem>
                )}
                <MenuItem icon={RefreshCw} onClick={runAgain}>
                  Run it again
                </MenuItem>
                <MenuItem icon={Code2} onClick={() => setStepsShown(!stepsShown)}>
                  {stepsShown ? "Hide" : "Show"} how it is computed
                </MenuItem>
                <MenuItem icon={Bookmark} onClick={() => navigate(analysisPath(item.analysis))}>
                  Open the analysis
                </MenuItem>
              </>
            )}
            {children}
          </Menu>
        )}
      </header>
      <div className="part-body stack grow">
        {content()}
        {stepsShown && run && <Steps run={run} />}
      </div>
      <footer className="row wrap muted small">
        {query.isFetching ? (
          <>
            <Spinner /> {query.notice || "Running…"}
          </>
        ) : (
          run?.finished_at && `${run.status === "succeeded" ? "Computed" : "Tried"} ${formatMoment(run.finished_at)}`
        )}
        {run?.verified && (
          <Badge tone="good" title="Code that an admin approved ran unchanged">
            <BadgeCheck aria-hidden /> Verified
          </Badge>
        )}
      </footer>
    </article>
  );
}
