import { LayoutDashboard, Plus } from "lucide-react";
import { useRef, useState } from "react";
import { useNavigate } from "react-router";
import { useAnalyses } from "../analyses/analyses";
import { api, byName, refresh } from "../api/client";
import type { Run } from "../api/runs";
import { replacing } from "../api/versions";
import { Menu, MenuItem } from "../design/Menu";
import { toast } from "../design/Toast";
import { useAction } from "../design/useAction";
import { NewReport } from "./NewReport";
import { appendTo, freeName, type Report, reportPath, useReports } from "./reports";
import "./reports.css";

/** A menu of the reports that the caller may change. `analysis` gives the name of what is to be added. */
export function AddToReport({ analysis }: { analysis: () => Promise<string> }) {
  const navigate = useNavigate();
  const [creating, setCreating] = useState(false);
  const reports = (useReports().data ?? [])
    .filter((report) => report.can_change)
    .toSorted((a, b) => Date.parse(b.updated_at) - Date.parse(a.updated_at));
  const add = useAction({
    mutationFn: async (report: Report) => appendTo(report.name, { analysis: await analysis() }),
    onSuccess: (_, report) => toast(`Added to “${report.title}”.`),
  });
  return (
    <>
      <Menu label="Add to report" icon={LayoutDashboard} showLabel>
        <div className="report-choices">
          {reports.map((report) => (
            <MenuItem key={report.name} onClick={() => add.mutate(report)}>
              <span className="clip">{report.title}</span>
            </MenuItem>
          ))}
        </div>
        <MenuItem icon={Plus} onClick={() => setCreating(true)}>
          New report…
        </MenuItem>
      </Menu>
      {creating && (
        <NewReport
          items={async () => [{ analysis: await analysis() }]}
          onCreated={({ name }) => navigate(reportPath(name))}
          onClose={() => setCreating(false)}
        />
      )}
    </>
  );
}

/** Saves the run as an analysis on the way, unless one has its plan and its values already. */
export function AddRunToReport({ run }: { run: Run }) {
  const analyses = useAnalyses();
  const savedAs = useRef<string>(undefined);
  async function save() {
    const { data: saved = [] } = await analyses.refetch();
    const same = saved.find(
      ({ name, source, plan, parameters, files }) =>
        JSON.stringify([source, plan]) === JSON.stringify([run.source, run.plan]) &&
        (name === savedAs.current || files.length === 0) &&
        parameters.every((parameter) => String(parameter.default) === String(run.params?.[parameter.name])),
    );
    if (same) return same.name;
    const title = (run.title || run.question || run.asked).slice(0, 200);
    const name = freeName(title, "analysis", saved);
    await api.PUT("/v1/analyses/{name}", {
      ...byName(name),
      headers: replacing(undefined),
      body: { run: run.id, title },
    });
    savedAs.current = name;
    void refresh("analyses");
    return name;
  }
  return <AddToReport analysis={save} />;
}
