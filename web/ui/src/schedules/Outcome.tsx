import { Badge, Notice, type Tone } from "../design/Notice";
import { formatRelative } from "../values/format";
import { type Delivery, isAlert, type Schedule } from "./schedules";

const looks: Record<Delivery["status"], { tone: Tone; words: string }> = {
  pending: { tone: "neutral", words: "Under way" },
  sent: { tone: "good", words: "Sent" },
  skipped: { tone: "neutral", words: "Nothing new" },
  failed: { tone: "danger", words: "Failed" },
};

function lookOf({ status, retry_at, to }: Delivery): { tone: Tone; words: string } {
  if (retry_at) return { tone: "warning", words: "Will try again" };
  const partly = status === "failed" && to.some((receipt) => receipt.status === "sent");
  return partly ? { tone: "danger", words: "Failed for some" } : looks[status];
}

export function DeliveryBadge({ delivery }: { delivery: Delivery }) {
  const { tone, words } = lookOf(delivery);
  return <Badge tone={tone}>{words}</Badge>;
}

export function ScheduleBadge({ schedule }: { schedule: Schedule }) {
  const last = schedule.last_delivery;
  if (schedule.stopped) return <Badge tone="danger">Stopped</Badge>;
  if (schedule.paused) return <Badge>Paused</Badge>;
  if (!last) return <Badge>{isAlert(schedule) ? "Not checked yet" : "Not sent yet"}</Badge>;
  if (!isAlert(schedule) || last.status === "failed" || last.status === "pending")
    return <DeliveryBadge delivery={last} />;
  return schedule.alerting ? <Badge tone="warning">Alerting</Badge> : <Badge tone="good">All is well</Badge>;
}

export function DeliveryDetails({ delivery: { detail, to, retry_at } }: { delivery: Delivery }) {
  const reached = to.filter(({ status }) => status === "sent").map(({ address }) => address);
  return (
    <div className="delivery-details">
      {detail && <p>{detail}</p>}
      {reached.length > 0 && <p className="muted">To {reached.join(", ")}</p>}
      {to
        .filter((receipt) => receipt.detail)
        .map(({ id, address, detail }) => (
          <p key={id}>
            <strong>{address}</strong> {detail}
          </p>
        ))}
      {retry_at && <p className="muted">Next try {formatRelative(retry_at)}</p>}
    </div>
  );
}

export function TestOutcome({ delivery }: { delivery: Delivery }) {
  const { tone, words } = lookOf(delivery);
  return (
    <Notice tone={tone} title={`Test: ${words.toLowerCase()}`}>
      <DeliveryDetails delivery={delivery} />
    </Notice>
  );
}
