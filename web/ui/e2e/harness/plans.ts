import { python, sql } from "./model";

export const monthly = sql(
  "monthly",
  "Revenue by month",
  "SELECT date_trunc('month', ordered_at)::date AS month, sum(total) AS revenue\nFROM orders\nWHERE ordered_at >= '2023-01-01' AND ordered_at < '2025-01-01'\nGROUP BY 1\nORDER BY 1",
);

export const trend = python(
  "trend",
  "Fit a line",
  "fit = stats.linregress(range(len(monthly)), monthly.revenue)\nlow, high = stats.t.interval(0.95, len(monthly) - 2, fit.slope, fit.stderr)\n" +
    "result = {'slope': fit.slope, 'ci_low': low, 'ci_high': high, 'n': len(monthly)}",
  ["monthly"],
);

export const revenueTrend = {
  steps: [monthly, trend],
  chart: { step: "monthly", mark: "line", x: "month", y: "revenue" },
  answer:
    "Revenue grows by {{trend.slope|$,.0f}} a month (95% interval {{trend.ci_low|$,.0f}} to {{trend.ci_high|$,.0f}}, " +
    "n = {{trend.n}} months). " +
    "It went from {{monthly.revenue[0]|$,.0f}} to {{monthly.revenue[23]|$,.0f}}.",
};

export function count(value: number) {
  return { steps: [sql("counted", "Count them", `SELECT ${value} AS n`)], answer: "There are {{counted.n}}." };
}
