import { useQuery } from "@tanstack/react-query";
import { FolderOpen, MessageSquare, Table2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useParams } from "react-router";
import { ApiError, api, body, byId, refresh } from "../api/client";
import {
  editChart,
  editStep,
  isActive,
  type Run,
  type Step,
  useFollowed,
  useReplacedSteps,
  useRuns,
} from "../api/runs";
import { Button } from "../design/Button";
import { Badge, Notice } from "../design/Notice";
import { Empty, Loaded } from "../design/States";
import { useAction } from "../design/useAction";
import { ExpiryWarning, Workspace } from "../files/Workspace";
import { RunView } from "../run/RunView";
import { useSession } from "../session/session";
import { NotFound } from "../shell/Fallbacks";
import { Page, TopBar } from "../shell/Page";
import { SchemaBrowser } from "../sources/SchemaBrowser";
import { humanize } from "../values/format";
import { Composer } from "./Composer";
import { type Conversation, ConversationMenu } from "./ConversationMenu";
import { SidePanel } from "./SidePanel";
import { type Asker, useAsk } from "./useAsk";

interface ExchangeProps {
  listed: Run;
  earlierSteps: Step[];
  last: boolean;
  /** Absent where the caller may only read. */
  asker?: Asker;
}

function Exchange({ listed, earlierSteps, last, asker }: ExchangeProps) {
  const run = useFollowed(listed);
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (last) ref.current?.scrollIntoView({ block: "start" });
  }, [last]);
  return (
    <div ref={ref} className="exchange" data-continues={Boolean(run.continues)}>
      <RunView
        run={run}
        earlierSteps={earlierSteps}
        keeper={asker && { keep: (edit) => editChart(run, edit) }}
        onAsk={last ? asker?.ask : undefined}
        onRerun={asker && ((step, code) => editStep(run, step, code))}
      />
    </div>
  );
}

function Thread({ runs, asker }: { runs: Run[]; asker?: Asker }) {
  const replaced = useReplacedSteps(runs);
  const last = runs.at(-1);
  if (!last) {
    return (
      <Empty icon={MessageSquare} title="Nothing asked yet">
        Answers appear here, each with the steps that led to it.
      </Empty>
    );
  }
  return (
    <>
      {runs.map((run, index) => (
        <Exchange
          key={run.id}
          listed={run}
          earlierSteps={[...replaced, ...runs.slice(0, index).flatMap((other) => other.steps)]}
          last={run === last}
          asker={asker}
        />
      ))}
      <p className="visually-hidden" aria-live="polite">
        Latest run: {humanize(last.status)}
      </p>
    </>
  );
}

const panels = [
  { name: "Schema", icon: Table2 },
  { name: "Files", icon: FolderOpen },
];

function Opened({ conversation }: { conversation: Conversation }) {
  const runs = useRuns(conversation.id);
  const asker = useAsk(conversation);
  const [panel, setPanel] = useState<string>();
  const mine = useSession().canRun && conversation.mine;
  const active = runs.data?.find(isActive);
  const stop = useAction({
    mutationFn: (run: Run) => api.POST("/v1/runs/{id}/cancel", byId(run.id)),
    onSuccess: () => refresh("followed-run"),
  });
  return (
    <>
      <TopBar title={conversation.title || "Untitled"}>
        {conversation.shared && <Badge tone="good">Shared</Badge>}
        {panels.map(({ name, icon }) => (
          <Button
            key={name}
            variant="quiet"
            icon={icon}
            aria-pressed={panel === name}
            onClick={() => setPanel(panel === name ? undefined : name)}
          >
            <span className="wide-only">{name}</span>
          </Button>
        ))}
        <ConversationMenu conversation={conversation} label="Conversation actions" />
      </TopBar>
      <div className="with-panel">
        <div className="conversation">
          <div className="thread scroll-y">
            <div className="column">
              <Loaded query={runs}>{(items) => <Thread runs={items} asker={mine ? asker : undefined} />}</Loaded>
            </div>
          </div>
          <div className="column stack tight">
            {mine ? (
              <>
                <ExpiryWarning conversation={conversation} />
                <Composer
                  asker={asker}
                  placeholder="Ask a follow-up question"
                  onStop={active && (() => stop.mutate(active))}
                  stopping={stop.isPending}
                />
              </>
            ) : (
              <Notice>
                {conversation.mine
                  ? "As a viewer, you can read this conversation but not ask in it."
                  : "This conversation is shared with you. Only its owner can ask in it."}
              </Notice>
            )}
          </div>
        </div>
        {panel && (
          <SidePanel title={panel} onClose={() => setPanel(undefined)}>
            {panel === "Files" && <Workspace conversation={conversation} />}
            {panel === "Schema" && asker.source && (
              <SchemaBrowser source={asker.source.name} onRun={mine ? asker.ask : undefined} />
            )}
            {panel === "Schema" && !asker.source && <p className="muted">No source is chosen.</p>}
          </SidePanel>
        )}
      </div>
    </>
  );
}

export function ConversationPage() {
  const { id = "" } = useParams();
  const conversation = useQuery({
    queryKey: ["conversation", id],
    queryFn: () => body(api.GET("/v1/conversations/{id}", byId(id))),
  });
  if (conversation.error instanceof ApiError && conversation.error.status === 404)
    return <NotFound what="conversation" />;
  if (conversation.data) return <Opened key={id} conversation={conversation.data} />;
  return (
    <Page title="Conversation">
      <Loaded query={conversation}>{() => null}</Loaded>
    </Page>
  );
}
