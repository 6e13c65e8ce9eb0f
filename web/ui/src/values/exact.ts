declare global {
  interface JSON {
    rawJSON?: (text: string) => ExactNumber;
    isRawJSON?: (value: unknown) => boolean;
  }
}

/** A number kept as it was written, such as 12.50. JSON.stringify writes it back unchanged. */
interface ExactNumber {
  rawJSON: string;
}

export function isExact(value: unknown): value is ExactNumber {
  return JSON.isRawJSON?.(value) ?? false;
}

function keepDigits(_key: string, value: unknown, context?: { source?: string }) {
  const source = typeof value === "number" ? context?.source : undefined;
  return source !== undefined && source !== String(value) ? (JSON.rawJSON?.(source) ?? value) : value;
}

function plainOutsideRows(value: unknown): unknown {
  if (isExact(value)) return Number(value.rawJSON);
  if (Array.isArray(value)) return value.map(plainOutsideRows);
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      key === "rows" && Array.isArray(item) ? item : plainOutsideRows(item),
    ]),
  );
}

/** JSON.parse, except that the cells of a table keep every digit: trailing zeros, and long numbers inside JSON cells. */
export function parseExact<T>(text: string): T {
  return plainOutsideRows(JSON.parse(text, keepDigits)) as T;
}
