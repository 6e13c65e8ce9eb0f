import { BadgeCheck, ThumbsDown, ThumbsUp } from "lucide-react";
import { api, body, type Schemas } from "../api/client";
import { Badge, Notice } from "../design/Notice";
import { Opener } from "../design/Opener";
import { Paged } from "../design/Paged";
import { Empty } from "../design/States";
import { PlanCode, Promote } from "../knowledge/Promote";
import { Section } from "../shell/Page";
import { formatMoment } from "../values/format";

function Rated({ item }: { item: Schemas["Feedback"] }) {
  const good = item.rating === "up";
  const hasCode = Boolean(item.plan?.steps?.length);
  return (
    <li className="card padded stack tight">
      <div className="row wrap">
        <Badge tone={good ? "good" : "danger"}>
          {good ? <ThumbsUp aria-hidden /> : <ThumbsDown aria-hidden />} {good ? "Good" : "Wrong"}
        </Badge>
        <strong className="notice-text">{item.question}</strong>
        <span className="muted small">
          {item.source} · {formatMoment(item.created_at)}
        </span>
        {good && hasCode && (
          <Opener label="Verify" icon={BadgeCheck}>
            {(close) => <Promote runId={item.run} {...item} onClose={close} />}
          </Opener>
        )}
      </div>
      <p>{item.answer}</p>
      {item.comment && <Notice>{item.comment}</Notice>}
      {hasCode && (
        <details className="rated-code">
          <summary className="muted small">Code</summary>
          <PlanCode plan={item.plan} />
        </details>
      )}
    </li>
  );
}

export function Feedback() {
  return (
    <Section title="Feedback" hint="Verify a good answer. Mend a wrong one in its source's knowledge.">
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
