import type { Schemas } from "../api/client";
import type { FormValues } from "../design/Dialog";
import { SelectField, TextField } from "../design/Field";
import { Badge } from "../design/Notice";
import type { RecordColumn } from "../design/Records";

/** What members and keys have in common. */
interface Access {
  role: Schemas["Role"];
  database_role: string;
}

export function accessOf(value: FormValues): Access {
  return { role: value("role") as Schemas["Role"], database_role: value("database_role").trim() };
}

export function AccessFields({ role = "analyst", database_role }: Partial<Access>) {
  return (
    <>
      <SelectField label="Role" name="role" defaultValue={role}>
        <option value="viewer">Viewer: reads, and reruns saved analyses</option>
        <option value="analyst">Analyst: also asks and runs code</option>
        <option value="admin">Admin: also manages sources and members</option>
      </SelectField>
      <TextField
        label="Database role (optional)"
        hint="A PostgreSQL role whose grants and row security then apply to both the prompt and the query."
        name="database_role"
        defaultValue={database_role}
        autoComplete="off"
      />
    </>
  );
}

export const accessColumns: RecordColumn<Access>[] = [
  { title: "Role", cell: ({ role }) => <Badge tone={role === "admin" ? "good" : "neutral"}>{role}</Badge> },
  { title: "Database role", cell: ({ database_role }) => (database_role ? <code>{database_role}</code> : "–") },
];
