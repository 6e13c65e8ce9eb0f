import { useState } from "react";
import { api, refresh } from "../api/client";
import { Button } from "../design/Button";
import { TextArea } from "../design/Field";
import { ErrorNotice, Notice } from "../design/Notice";
import { Loaded } from "../design/States";
import { toast } from "../design/Toast";
import { useAction } from "../design/useAction";
import { Section } from "../shell/Page";
import { formatCount, plural } from "../values/format";
import { useDeliverySettings, useSchedules } from "./schedules";
import "./schedules.css";

function MailDomains({ domains }: { domains: string[] }) {
  const [text, setText] = useState(domains.join("\n"));
  const save = useAction({
    meta: { inlineError: true },
    mutationFn: () => api.PATCH("/v1/delivery-settings", { body: { mail_domains: text.match(/[^\s,]+/g) ?? [] } }),
    async onSuccess() {
      await refresh("delivery-settings");
      toast("The domains are saved.");
    },
  });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate();
      }}
    >
      <TextArea
        label="Allowed domains"
        hint="One on each line. Taking one away also stops the mail of schedules that name it."
        placeholder="example.com"
        rows={3}
        spellCheck={false}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <ErrorNotice error={save.error} />
      <div className="row end">
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save
        </Button>
      </div>
    </form>
  );
}

/** The admin's page on where schedules may send. */
export function DeliverySettings() {
  const count = useSchedules().data?.length ?? 0;
  return (
    <Loaded query={useDeliverySettings()}>
      {({ sends_mail, mail_domains, allowed_hosts, schedules, schedule_minutes }) => (
        <>
          <Section title="Mail" hint="Schedules can mail any member, and anyone at these domains.">
            {!sends_mail && (
              <Notice tone="warning">
                This server sends no mail until its operator sets QUERN_SMTP_URL and QUERN_MAIL_FROM.
              </Notice>
            )}
            <MailDomains domains={mail_domains} />
          </Section>
          <Section title="Limits" hint="The operator sets these, for the tenant and in its service plan.">
            <dl className="card padded schedule-facts">
              <div>
                <dt className="muted">Schedules</dt>
                <dd>{`${formatCount(count)} of ${formatCount(schedules)}`}</dd>
              </div>
              <div>
                <dt className="muted">Time between two</dt>
                <dd>At least {plural(schedule_minutes, "minute")}</dd>
              </div>
              <div>
                <dt className="muted">Hosts for Slack and webhooks</dt>
                <dd>{allowed_hosts.join(", ") || "None yet. Slack needs hooks.slack.com."}</dd>
              </div>
            </dl>
          </Section>
        </>
      )}
    </Loaded>
  );
}
