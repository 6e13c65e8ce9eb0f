import { dateWriter } from "./dates";
import { isExact } from "./exact";

/** How a table's values are spelled. Without a locale they stay as they are stored; without a zone, in UTC. */
export interface Spelling {
  locale?: string;
  timeZone?: string;
  /** Long fractions are shortened for reading. */
  rounded?: boolean;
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

const readablePlaces = 2;

function hasLongFraction(text: string) {
  const fraction = text.match(plainNumber)?.[3] ?? "";
  return fraction.length > readablePlaces + 2 || /^-?\d\.\d{4,}e/i.test(text);
}

/** Whether rounding would change how a column reads. Up to four places are left alone. */
export function isRoundable(values: unknown[], type: string) {
  return isNumeric(type) && values.map(storedText).some(hasLongFraction);
}

/** Two places, or three significant digits where two places would say less. Intl rounds the digits, not a float. */
function roundedWriter(locale = "en-US") {
  const format = (options: Intl.NumberFormatOptions) =>
    new Intl.NumberFormat(locale, { numberingSystem: "latn", ...options });
  const fixed = format({ minimumFractionDigits: readablePlaces, maximumFractionDigits: readablePlaces });
  const small = format({ minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
  const scientific = format({ maximumSignificantDigits: 3, notation: "scientific" });
  return (text: string) => {
    const size = Math.abs(Number(text));
    if (!Number.isFinite(size)) return text;
    const digits = text as `${number}`;
    if (size === 0 || (size >= 1 && size < 1e21)) return fixed.format(digits);
    return size >= 1e-4 && size < 1 ? small.format(digits) : scientific.format(digits).replace("E", "e");
  };
}

/** Spells the cells of one column, whatever the browser's own language and time zone. */
export function cellWriter(values: unknown[], type: string, spelling: Spelling): (value: unknown) => string {
  const isDate = type === "date" || type.startsWith("timestamp");
  if (!isDate && !isNumeric(type)) return storedText;
  if (spelling.rounded && isRoundable(values, type)) {
    const round = roundedWriter(spelling.locale);
    return (value) => round(storedText(value));
  }
  const write = isDate ? dateWriter(spelling) : numberWriter(values.map(storedText), type, spelling.locale);
  return (value) => write(storedText(value));
}
