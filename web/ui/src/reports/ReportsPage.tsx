import { LayoutDashboard, Plus } from "lucide-react";
import { useState } from "react";
import { Link, Navigate, useNavigate } from "react-router";
import { SearchBox } from "../design/Field";
import { Opener } from "../design/Opener";
import { Empty, Loaded } from "../design/States";
import { useSession } from "../session/session";
import { Page } from "../shell/Page";
import { formatRelative, plural } from "../values/format";
import { NewReport } from "./NewReport";
import { type Report, reportPath, useReports } from "./reports";

function ReportTile({ report }: { report: Report }) {
  const headings = report.items.map(({ heading }) => heading).join(" · ");
  return (
    <Link to={reportPath(report.name)} className="card tile">
      <strong>{report.title}</strong>
      <span className="grow muted small">{report.description || headings}</span>
      <span className="muted small">
        {plural(report.items.length, "part")} · changed {formatRelative(report.updated_at)}
      </span>
    </Link>
  );
}

export function ReportsPage() {
  const { canRun } = useSession();
  const navigate = useNavigate();
  const [search, setSearch] = useState("");
  const matches = ({ name, title, description }: Report) =>
    `${name} ${title} ${description}`.toLowerCase().includes(search.trim().toLowerCase());
  const create = canRun && (
    <Opener label="New report" icon={Plus} variant="primary">
      {(close) => <NewReport onClose={close} onCreated={({ name }) => navigate(reportPath(name))} />}
    </Opener>
  );
  return (
    <Page title="Reports" actions={create}>
      <Loaded query={useReports()}>
        {(reports) =>
          reports.length === 0 ? (
            <Empty icon={LayoutDashboard} title="No reports yet">
              A report is a page of saved analyses with shared filters.{" "}
              {canRun ? "Choose Add to report under an answer." : "An analyst can make one for you."}
            </Empty>
          ) : (
            <div className="stack">
              <SearchBox label="Search reports" value={search} onChange={setSearch} />
              <ul className="tiles">
                {reports.filter(matches).map((report) => (
                  <li key={report.name}>
                    <ReportTile report={report} />
                  </li>
                ))}
              </ul>
              {!reports.some(matches) && <p className="muted">Nothing matches that.</p>}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

/** Where a viewer starts: at the reports, or at the saved analyses while there are none. */
export function ViewerLanding() {
  const { data, isPending } = useReports();
  return isPending ? null : <Navigate to={data?.length === 0 ? "/analyses" : "/reports"} replace />;
}
