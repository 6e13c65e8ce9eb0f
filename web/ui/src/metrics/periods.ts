import type { MetricQuery } from "./definitions";

const lengths: Record<string, { days?: number; months?: number }> = {
  day: { days: 1 },
  week: { days: 7 },
  month: { months: 1 },
  quarter: { months: 3 },
  fiscal_quarter: { months: 3 },
  year: { months: 12 },
  fiscal_year: { months: 12 },
};

export function grainOf(query: MetricQuery) {
  return query.by?.find((field) => Object.hasOwn(lengths, field));
}

/** The period of a grain that starts on a day. */
export function periodFrom(from: string, grain: string) {
  const { days = 0, months = 0 } = lengths[grain] ?? {};
  const until = new Date(from);
  until.setUTCMonth(until.getUTCMonth() + months, until.getUTCDate() + days);
  return { from, until: until.toISOString().slice(0, 10) };
}

export function periodName(from: string, grain: string, locale: string) {
  const start = new Date(from);
  const written = (parts: Intl.DateTimeFormatOptions) =>
    start.toLocaleDateString(locale, { ...parts, timeZone: "UTC" });
  if (grain === "year") return from.slice(0, 4);
  if (grain === "quarter") return `Q${start.getUTCMonth() / 3 + 1} ${from.slice(0, 4)}`;
  if (grain === "month") return written({ month: "long", year: "numeric" });
  const day = written({ dateStyle: "medium" });
  return grain === "day" ? day : `The ${grain.replace("_", " ")} from ${day}`;
}

/** A query with the values that its run gave to its :parameters. A filter whose value is null is left out. */
export function withValues(query: MetricQuery, params: Record<string, unknown> = {}): MetricQuery {
  const isParameter = (value: unknown): value is string =>
    typeof value === "string" && value.startsWith(":") && Object.hasOwn(params, value.slice(1));
  const bound = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(bound) : isParameter(value) ? params[value.slice(1)] : value;
  const [from, until, during] = [query.from, query.until, query.during].map((end) => bound(end) ?? undefined);
  const where = query.where
    ?.filter(({ value }) => !isParameter(value) || bound(value) !== null)
    .map((filter) => ({ ...filter, value: bound(filter.value) }));
  return { ...query, ...({ from, until, during } as Partial<MetricQuery>), where };
}
