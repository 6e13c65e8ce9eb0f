import { dateWriter } from "./dates";
import { isExact } from "./exact";

/** How a table's values are spelled. Without a locale they stay as they are stored; without a zone, in UTC. */
export interface Spelling {
  locale?: string;
  timeZone?: string;
}

export function isNumeric(type: string) {
  return type === "integer" || type === "decimal" || type === "float";
}

function storedText(value: unknown): string {
  if (isExact(value)) return value.rawJSON;
  return typeof value === "string" ? value : JSON.stringify(value);
}

const plainNumber = /^(-?)(\d+)(?:\.(\d+))?$/;
const mostPaddedPlaces = 6;

/**
 * Works on the digits, so that none is rounded. Decimals get trailing zeros, so that their points line up. A column of
 * whole numbers gets no thousands separator, as it may hold years, ids or postcodes.
 */
function numberWriter(texts: string[], type: string, locale?: string) {
  const places = Math.max(0, ...texts.map((text) => text.match(plainNumber)?.[3]?.length ?? 0));
  const padding = type === "decimal" && places <= mostPaddedPlaces ? places : 0;
  const format = locale ? new Intl.NumberFormat(locale, { numberingSystem: "latn" }) : undefined;
  const point = format?.formatToParts(0.5).find((part) => part.type === "decimal")?.value ?? ".";
  return (text: string) => {
    const [, sign, whole, fraction = ""] = text.match(plainNumber) ?? [];
    if (whole === undefined) return text.replace(".", point);
    const grouped = format && places > 0 ? format.format(BigInt(whole)) : whole;
    const digits = fraction.padEnd(padding, "0");
    return sign + grouped + (digits && point + digits);
  };
}

/** Spells the cells of one column, whatever the browser's own language and time zone. */
export function cellWriter(values: unknown[], type: string, spelling: Spelling): (value: unknown) => string {
  const isDate = type === "date" || type.startsWith("timestamp");
  if (!isDate && !isNumeric(type)) return storedText;
  const write = isDate ? dateWriter(spelling) : numberWriter(values.map(storedText), type, spelling.locale);
  return (value) => write(storedText(value));
}
