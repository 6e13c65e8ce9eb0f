import { isExact } from "./exact";

export function isNumeric(type: string) {
  return type === "integer" || type === "decimal" || type === "float";
}

/** A cell as the server sent it: nothing is rounded or moved to another time zone. */
function cellText(value: unknown, type: string): string {
  if (isExact(value)) return value.rawJSON;
  if (typeof value !== "string") return JSON.stringify(value);
  return type.startsWith("timestamp") ? value.replace("T", " ") : value;
}

const plainNumber = /^-?\d+(?:\.(\d+))?$/;
const mostPaddedPlaces = 6;

/** Spells the cells of one column. Decimals get trailing zeros, so that their points line up. */
export function cellWriter(values: unknown[], type: string): (value: unknown) => string {
  const placesOf = (value: unknown) => cellText(value, type).match(plainNumber)?.[1]?.length ?? 0;
  const places = type === "decimal" ? Math.max(0, ...values.map(placesOf)) : 0;
  return (value) => {
    const text = cellText(value, type);
    if (places === 0 || places > mostPaddedPlaces || !plainNumber.test(text)) return text;
    const [whole, fraction = ""] = text.split(".");
    return `${whole}.${fraction.padEnd(places, "0")}`;
  };
}
