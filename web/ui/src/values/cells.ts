import { isExact } from "./exact";

export function isNumeric(type: string) {
  return type === "integer" || type === "decimal" || type === "float";
}

/** A cell as the server sent it: nothing is rounded or moved to another time zone. */
export function cellText(value: unknown, type: string): string {
  if (isExact(value)) return value.rawJSON;
  if (typeof value !== "string") return JSON.stringify(value);
  return type.startsWith("timestamp") ? value.replace("T", " ") : value;
}
