import { BadgeCheck, BookOpen, Check, Pencil, RotateCcw, ThumbsDown, ThumbsUp } from "lucide-react";
import { Link } from "react-router";
import { api, body, byId, refresh, type Schemas } from "../api/client";
import { sourcePath } from "../api/sources";
import { useAsk } from "../conversation/useAsk";
import { Button } from "../design/Button";
import { Badge, Notice } from "../design/Notice";
import { Opener } from "../design/Opener";
import { Paged } from "../design/Paged";
import { Empty } from "../design/States";
import { useAction } from "../design/useAction";
import { PlanCode, Promote } from "../knowledge/Promote";
import { Section } from "../shell/Page";
import { formatMoment } from "../values/format";

type Item = Schemas["Feedback"];

function Actions({ item, hasCode }: { item: Item; hasCode: boolean }) {
  const { run, rating, question, source, plan, handled, promoted } = item;
  const asker = useAsk();
  const correct = useAction({
    mutationFn: () => asker.ask({ source, title: question.slice(0, 200), asked: question, plan }),
  });
  const mark = useAction({
    mutationFn: () => api.PATCH("/v1/feedback/{id}", { ...byId(run), body: { handled: !handled } }),
    onSuccess: () => refresh("feedback"),
  });
  return (
    <div className="run-actions">
      {rating === "up" && hasCode && source && !promoted && (
        <Opener label="Verify" icon={BadgeCheck} variant="quiet">
          {(close) => <Promote runId={run} {...item} onClose={close} />}
        </Opener>
      )}
      {rating === "down" && hasCode && (
        <Button
          variant="quiet"
          icon={Pencil}
          title="Runs its code in a conversation of yours, where you can edit a step and verify the result"
          busy={correct.isPending}
          onClick={() => correct.mutate()}
        >
          Correct it
        </Button>
      )}
      {rating === "down" && source && (
        <Link className="button quiet" to={`${sourcePath(source)}/knowledge`}>
          <BookOpen aria-hidden /> Edit the knowledge
        </Link>
      )}
      <Button variant="quiet" icon={handled ? RotateCcw : Check} busy={mark.isPending} onClick={() => mark.mutate()}>
        {handled ? "Reopen" : "Mark as handled"}
      </Button>
    </div>
  );
}

function Rated({ item }: { item: Item }) {
  const good = item.rating === "up";
  const hasCode = Boolean(item.plan?.steps?.length);
  return (
    <li className="card padded stack tight">
      <div className="row wrap">
        <Badge tone={good ? "good" : "danger"}>
          {good ? <ThumbsUp aria-hidden /> : <ThumbsDown aria-hidden />} {good ? "Good" : "Wrong"}
        </Badge>
        <strong className="notice-text">{item.question}</strong>
        {item.promoted && <Badge tone="good">Verified</Badge>}
        {item.handled && <Badge>Handled</Badge>}
      </div>
      <p className="muted small">
        {[item.sender, item.source, formatMoment(item.created_at)].filter(Boolean).join(" · ")}
      </p>
      <p>{item.answer}</p>
      {item.comment && <Notice>{item.comment}</Notice>}
      {hasCode && (
        <details className="rated-code">
          <summary className="muted small">Code</summary>
          <PlanCode plan={item.plan} />
        </details>
      )}
      <Actions item={item} hasCode={hasCode} />
    </li>
  );
}

export function Feedback() {
  return (
    <Section title="Feedback" hint="Verify a good answer. Correct a wrong one, or mend its source's knowledge.">
      <Paged queryKey={["feedback"]} read={(query) => body(api.GET("/v1/feedback", { params: { query } }))}>
        {(items) =>
          items.length === 0 ? (
            <Empty icon={ThumbsUp} title="No ratings yet">
              Answers that analysts give a thumbs up or down appear here.
            </Empty>
          ) : (
            <ul className="stack">
              {items.map((item) => (
                <Rated key={item.run} item={item} />
              ))}
            </ul>
          )
        }
      </Paged>
    </Section>
  );
}
