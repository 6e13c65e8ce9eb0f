import { useQuery } from "@tanstack/react-query";
import { allPages, api, body, type Schemas } from "../api/client";
import { Badge } from "../design/Notice";
import { Records } from "../design/Records";
import { Loaded } from "../design/States";
import { useSession } from "../session/session";
import { Section } from "../shell/Page";
import { formatBytes, formatCost, formatCount } from "../values/format";

type TenantUsage = Schemas["Usage"];

function sum(counts: number[]) {
  return counts.reduce((total, count) => total + count, 0);
}

function Quota({ tokens, tokens_per_month: quota }: TenantUsage) {
  if (quota === null) return <span className="muted">Unlimited</span>;
  return (
    <span className="row">
      <progress aria-label="The share of the quota that is spent" value={tokens} max={quota} /> {formatCount(quota)}
    </span>
  );
}

function storage({ stored_bytes, stored_mb }: TenantUsage) {
  return formatBytes(stored_bytes) + (stored_mb ? ` of ${formatBytes(stored_mb * 1024 ** 2)}` : "");
}

function Report({ tenants }: { tenants: TenantUsage[] }) {
  const byClass = Map.groupBy(
    tenants.flatMap((tenant) => Object.entries(tenant.failures)),
    ([name]) => name,
  );
  const failures = [...byClass]
    .map(([name, entries]) => ({ name, count: sum(entries.map(([, count]) => count)) }))
    .sort((a, b) => b.count - a.count);
  const failed = sum(failures.map(({ count }) => count));
  const totals = {
    Runs: formatCount(sum(tenants.map(({ runs }) => runs))),
    "Failed runs": formatCount(failed),
    "Model tokens": formatCount(sum(tenants.map(({ tokens }) => tokens))),
    "Model cost": formatCost(sum(tenants.map(({ cost }) => cost))),
  };
  return (
    <>
      <Section title="This month" hint="The calendar month, in UTC. Cost counts the models that have prices.">
        <dl className="totals">
          {Object.entries(totals).map(([label, total]) => (
            <div key={label} className="card padded">
              <dt className="muted small">{label}</dt>
              <dd>{total}</dd>
            </div>
          ))}
        </dl>
        <Records
          label="Usage by tenant"
          items={tenants}
          keyOf={(usage) => usage.tenant}
          columns={[
            { title: "Tenant", cell: (usage) => <strong>{usage.tenant}</strong> },
            { title: "Service plan", cell: (usage) => <Badge>{usage.plan}</Badge> },
            { title: "Runs", numeric: true, cell: (usage) => formatCount(usage.runs) },
            { title: "Failed", numeric: true, cell: (usage) => formatCount(sum(Object.values(usage.failures))) },
            { title: "Tokens", numeric: true, cell: (usage) => formatCount(usage.tokens) },
            { title: "Cost", numeric: true, cell: (usage) => formatCost(usage.cost) },
            { title: "Token quota", cell: (usage) => <Quota {...usage} /> },
            { title: "Stored now", numeric: true, cell: storage },
            { title: "Waiting now", numeric: true, cell: (usage) => formatCount(usage.queued_runs) },
          ]}
        />
      </Section>
      <Section title="Failures by class">
        <Records
          label="Failures by class"
          items={failures}
          keyOf={({ name }) => name}
          empty="No run has failed this month."
          columns={[
            { title: "Class", cell: ({ name }) => <code>{name}</code> },
            {
              title: "Share",
              cell: ({ name, count }) => <progress aria-label={`Share of ${name}`} value={count} max={failed} />,
            },
            { title: "Runs", numeric: true, cell: ({ count }) => formatCount(count) },
          ]}
        />
      </Section>
    </>
  );
}

export function Usage() {
  const { operator } = useSession();
  const usage = useQuery({
    queryKey: ["usage"],
    queryFn: async () =>
      operator
        ? allPages((query) => body(api.GET("/v1/admin/usage", { params: { query } })))
        : [await body(api.GET("/v1/usage"))],
  });
  return <Loaded query={usage}>{(tenants) => <Report tenants={tenants} />}</Loaded>;
}
