import { LayoutDashboard, Pencil, Plus, RefreshCw } from "lucide-react";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";
import { ApiError, api, body, byName, refresh } from "../api/client";
import { Button } from "../design/Button";
import { Confirm } from "../design/Confirm";
import { FormDialog } from "../design/Dialog";
import { Opener } from "../design/Opener";
import { Empty, Loaded } from "../design/States";
import { ScheduleButton } from "../schedules/ScheduleButton";
import { NotFound } from "../shell/Fallbacks";
import { Page } from "../shell/Page";
import { Dependents } from "../sources/Dependents";
import { ExportMenu } from "./ExportMenu";
import { Filters, useFilters } from "./Filters";
import { ReportFields } from "./NewReport";
import { AddParts } from "./PartDialogs";
import { Parts } from "./Parts";
import { type Report, reportPath } from "./reports";
import { type Edit, useEditedReport } from "./useEditedReport";
import "./reports.css";

function Manage({ report, edit }: { report: Report; edit: Edit }) {
  const navigate = useNavigate();
  async function remove() {
    await api.DELETE("/v1/reports/{name}", byName(report.name));
    await refresh("reports");
    await navigate("/reports");
  }
  return (
    <>
      <Opener label="Edit the title and description" icon={Pencil} iconOnly>
        {(close) => (
          <FormDialog
            title={`Edit ${report.name}`}
            submitLabel="Save"
            onClose={close}
            onSubmit={(value, overwrite) =>
              edit({ title: value("title"), description: value("description") }, overwrite)
            }
          >
            <ReportFields report={report} />
          </FormDialog>
        )}
      </Opener>
      <Confirm
        verb="Delete"
        what={report.name}
        onConfirm={remove}
        dependents={
          <Dependents
            of={["report", report.name]}
            read={() => body(api.GET("/v1/reports/{name}/dependents", byName(report.name)))}
          />
        }
      >
        Its saved analyses stay. Links to the report will no longer work.
      </Confirm>
    </>
  );
}

function Opened({ report, edit }: { report: Report; edit: Edit }) {
  const filters = useFilters(report);
  const [round, setRound] = useState(0);
  const [adding, setAdding] = useState(false);
  const add = report.can_change && (
    <Button variant="quiet" icon={Plus} onClick={() => setAdding(true)}>
      <span className="wide-only">Add a part</span>
    </Button>
  );
  const actions = (
    <>
      {add}
      <Button variant="quiet" icon={RefreshCw} onClick={() => setRound(round + 1)}>
        <span className="wide-only">Refresh</span>
      </Button>
      <ScheduleButton subject={{ report: report.name, params: filters }} />
      <ExportMenu label="Export report" path={`/v1${reportPath(report.name)}/result`} query={filters} />
      {report.can_change && <Manage report={report} edit={edit} />}
    </>
  );
  return (
    <Page title={report.title} actions={actions}>
      <div className="report stack">
        {report.description && <p className="report-description muted">{report.description}</p>}
        <Filters report={report} edit={edit} />
        {report.items.length === 0 ? (
          <Empty icon={LayoutDashboard} title="Nothing on this report yet">
            {report.can_change
              ? "Add a part here, or choose Add to report under any answer."
              : "Its owner has not added anything."}
          </Empty>
        ) : (
          <Parts report={report} filters={filters} round={round} edit={edit} />
        )}
      </div>
      {adding && <AddParts report={report} onClose={() => setAdding(false)} />}
    </Page>
  );
}

function Named({ name }: { name: string }) {
  const { query, edit } = useEditedReport(name);
  if (query.data) return <Opened report={query.data} edit={edit} />;
  if (query.error instanceof ApiError && query.error.status === 404) return <NotFound what="report" />;
  return (
    <Page title={name}>
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}

export function ReportPage() {
  const { name = "" } = useParams();
  return <Named key={name} name={name} />;
}
