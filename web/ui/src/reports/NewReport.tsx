import { FormDialog, type FormValues } from "../design/Dialog";
import { TextArea, TextField } from "../design/Field";
import { freeName, type Layout, type Report, saveReport, useReports } from "./reports";

export function ReportFields({ report }: { report?: Report }) {
  return (
    <>
      <TextField label="Title" name="title" required maxLength={200} defaultValue={report?.title} />
      <TextArea label="Description (optional)" name="description" maxLength={2000} defaultValue={report?.description} />
    </>
  );
}

interface NewReportProps {
  /** Makes its first parts. */
  items?: () => Promise<Layout["items"]>;
  onCreated: (report: Report) => unknown;
  onClose: () => void;
}

export function NewReport({ items, onCreated, onClose }: NewReportProps) {
  const reports = useReports();
  async function create(value: FormValues) {
    const { data: taken = [] } = await reports.refetch();
    const layout = { title: value("title"), description: value("description"), items: await items?.() };
    await onCreated((await saveReport(freeName(layout.title, "report", taken), layout)).value);
  }
  return (
    <FormDialog title="New report" submitLabel="Create" onClose={onClose} onSubmit={create}>
      <p className="muted">Everyone in the tenant can open it. It runs as whoever does, with no model.</p>
      <ReportFields />
    </FormDialog>
  );
}
