import { Plus, X } from "lucide-react";
import { Button, IconButton } from "../design/Button";
import { Notice } from "../design/Notice";
import { addressOf, type Recipient, useDeliverySettings } from "./schedules";

const channels = {
  email: { label: "Mail", type: "email", placeholder: "name@example.com" },
  slack: { label: "Slack", type: "url", placeholder: "https://hooks.slack.com/services/…" },
  webhook: { label: "Webhook", type: "url", placeholder: "https://example.com/hook" },
};
type Channel = keyof typeof channels;

export interface RecipientRow {
  key: number;
  /** Set for a recipient that is stored, whose URL is shown only in part. */
  id?: string;
  channel: Channel;
  address: string;
}

export function rowsOf(recipients: Recipient[]): RecipientRow[] {
  return recipients.map((to, key) => ({
    key,
    id: to.id,
    channel: (Object.keys(channels) as Channel[]).find((channel) => channel in to) ?? "email",
    address: addressOf(to),
  }));
}

export function recipientsOf(rows: RecipientRow[]): Recipient[] {
  return rows.map(({ id, channel, address }) => ({ id, [channel]: address }));
}

function Row(props: {
  row: RecipientRow;
  place: number;
  onChange: (row: RecipientRow) => void;
  onRemove?: () => void;
}) {
  const { row, place, onChange } = props;
  const { type, placeholder } = channels[row.channel];
  return (
    <li className="row">
      <select
        className="input recipient-channel"
        aria-label={`Channel of recipient ${place}`}
        value={row.channel}
        onChange={(event) => onChange({ key: row.key, channel: event.target.value as Channel, address: "" })}
      >
        {Object.entries(channels).map(([value, { label }]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <input
        className="input"
        aria-label={`Address of recipient ${place}`}
        required
        autoComplete="off"
        type={type}
        placeholder={placeholder}
        value={row.address}
        onChange={(event) => onChange({ ...row, address: event.target.value })}
      />
      <IconButton label={`Remove recipient ${place}`} icon={X} disabled={!props.onRemove} onClick={props.onRemove} />
    </li>
  );
}

export function RecipientFields({
  rows,
  onChange,
}: {
  rows: RecipientRow[];
  onChange: (rows: RecipientRow[]) => void;
}) {
  const settings = useDeliverySettings().data;
  const mails = rows.some((row) => row.channel === "email");
  const add = () => onChange([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, channel: "email", address: "" }]);
  const domains = settings?.mail_domains.length ? ` and to anyone at ${settings.mail_domains.join(", ")}` : " only";
  return (
    <fieldset className="stack tight recipients">
      <legend>To</legend>
      <ul className="stack tight">
        {rows.map((row, index) => (
          <Row
            key={row.key}
            row={row}
            place={index + 1}
            onChange={(changed) => onChange(rows.with(index, changed))}
            onRemove={rows.length > 1 ? () => onChange(rows.toSpliced(index, 1)) : undefined}
          />
        ))}
      </ul>
      <div className="row wrap">
        <p className="grow muted small">
          Everyone gets what you would see. {mails && `Mail can go to members${domains}.`}
        </p>
        <Button variant="quiet" icon={Plus} onClick={add}>
          Add a recipient
        </Button>
      </div>
      {mails && settings?.sends_mail === false && (
        <Notice tone="warning">This server sends no mail until its operator sets QUERN_SMTP_URL.</Notice>
      )}
    </fieldset>
  );
}
