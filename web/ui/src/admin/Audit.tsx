import { api, body } from "../api/client";
import { Paged } from "../design/Paged";
import { Records } from "../design/Records";
import { useSession } from "../session/session";
import { Section } from "../shell/Page";
import { formatMoment, humanize } from "../values/format";

export function Audit() {
  const { operator } = useSession();
  return (
    <Section title="Audit log" hint="Who changed what, newest first.">
      <Paged
        queryKey={["audit"]}
        read={(query) => body(api.GET(operator ? "/v1/admin/audit" : "/v1/audit", { params: { query } }))}
      >
        {(entries) => (
          <Records
            label="Audit log"
            items={entries}
            keyOf={(entry) => entry.id}
            empty="Nothing has been changed yet."
            columns={[
              { title: "When", cell: (entry) => formatMoment(entry.at) },
              {
                title: "Who",
                cell: (entry) => (
                  <p className="audit-text">{operator ? `${entry.actor} (${entry.tenant})` : entry.actor}</p>
                ),
              },
              { title: "Action", cell: (entry) => humanize(entry.action.replace(/[A-Z]/g, " $&")) },
              {
                title: "Target",
                cell: (entry) => (
                  <p className="audit-text">
                    <code>{entry.target}</code>
                  </p>
                ),
              },
              { title: "Detail", cell: (entry) => <p className="audit-text audit-detail muted">{entry.detail}</p> },
            ]}
          />
        )}
      </Paged>
    </Section>
  );
}
