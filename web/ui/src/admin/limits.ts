import { ApiError, type Schemas } from "../api/client";

export type ServicePlan = Schemas["ServicePlan"];

export interface Limit {
  field: Exclude<keyof ServicePlan, "name" | "sandbox" | "model">;
  label: string;
  unit: string;
  /** What an empty value means, for a limit that may be left empty. */
  empty?: string;
}

export const limitGroups: Record<string, Limit[]> = {
  "Code steps": [
    { field: "timeout_seconds", label: "Wall clock", unit: "seconds" },
    { field: "memory_mb", label: "Memory", unit: "MB" },
    { field: "cpu_cores", label: "CPU", unit: "cores" },
    { field: "output_mb", label: "Output", unit: "MB" },
    { field: "disk_mb", label: "Working files", unit: "MB" },
    { field: "processes", label: "Processes and threads", unit: "" },
  ],
  "Queries and repairs": [
    { field: "max_rows", label: "Rows of a query", unit: "rows" },
    { field: "query_timeout_seconds", label: "Query timeout", unit: "seconds", empty: "As wall clock" },
    { field: "repair_budget", label: "Repair budget", unit: "repairs" },
  ],
  Quotas: [
    { field: "concurrent_runs", label: "Runs at once", unit: "runs" },
    { field: "queued_runs", label: "Runs waiting", unit: "runs", empty: "Unlimited" },
    { field: "requests_per_minute", label: "Runs started", unit: "a minute", empty: "Unlimited" },
    { field: "tokens_per_month", label: "Model tokens", unit: "a month", empty: "Unlimited" },
    { field: "stored_mb", label: "Stored data", unit: "MB", empty: "Unlimited" },
  ],
  Schedules: [
    { field: "schedules", label: "Schedules and alerts", unit: "" },
    { field: "schedule_minutes", label: "Least time between two", unit: "minutes" },
  ],
  Uploads: [
    { field: "upload_mb", label: "File size", unit: "MB" },
    { field: "unpacked_mb", label: "Unpacked size", unit: "MB" },
    { field: "max_columns", label: "Columns of a table", unit: "columns" },
  ],
  "How long things are kept": [
    { field: "sandbox_minutes", label: "Idle sandbox", unit: "minutes" },
    { field: "workspace_hours", label: "Idle working files", unit: "hours" },
    { field: "result_days", label: "Result tables", unit: "days", empty: "For ever" },
  ],
};

/** The server names a wrong limit by its field, and the form by its label. */
export function withLabel(error: Error | null) {
  const limit =
    error instanceof ApiError &&
    Object.values(limitGroups)
      .flat()
      .find(({ field }) => field === error.field);
  if (!limit) return error;
  return new Error(error.message.replace(new RegExp(`(Field )?"?${limit.field}"?`), limit.label));
}
