import { expect, test } from "@playwright/test";
import { cellWriter, type Spelling } from "../src/values/cells";
import { slug } from "../src/values/format";

const berlin = { locale: "de-DE", timeZone: "Europe/Berlin" };

const columns: [type: string, spelling: Spelling, stored: unknown[], shown: string[]][] = [
  [
    "decimal",
    berlin,
    [9551.5, -0.25, "12345678901234567890.12"],
    ["9.551,50", "-0,25", "12.345.678.901.234.567.890,12"],
  ],
  ["decimal", { locale: "en-IN" }, [1234567.5], ["12,34,567.5"]],
  ["decimal", berlin, [2024, 90210], ["2024", "90210"]],
  ["float", berlin, [1.5e-9, "NaN"], ["1,5e-9", "NaN"]],
  [
    "float",
    { ...berlin, rounded: true },
    [1234.56789, 0.000123456, 1.23456e-13, 0],
    ["1.234,57", "0,000123", "1,23e-13", "0,00"],
  ],
  [
    "decimal",
    { locale: "en-US", rounded: true },
    ["12345678901234567890.12501", "NaN"],
    ["12,345,678,901,234,567,890.13", "NaN"],
  ],
  ["decimal", { locale: "en-US", rounded: true }, [1.0625], ["1.0625"]],
  ["text", berlin, ["1.5", "2024-03-01"], ["1.5", "2024-03-01"]],
  ["date", { locale: "en-US", timeZone: "America/Los_Angeles" }, ["2024-03-01"], ["Mar 1, 2024"]],
  ["date", berlin, ["infinity", "-0043-03-15"], ["infinity", "-0043-03-15"]],
  ["timestamp", berlin, ["2024-03-31T02:30:00.000001"], ["31. März 2024 02:30:00.000001"]],
  [
    "timestamptz",
    berlin,
    ["2024-10-27T00:30:00Z", "2024-10-27T01:30:00Z"],
    ["27. Okt. 2024 02:30:00 +02:00", "27. Okt. 2024 02:30:00 +01:00"],
  ],
  ["timestamptz", { timeZone: "Asia/Kolkata" }, ["2024-02-29T18:30:00Z"], ["2024-03-01 00:00:00 +05:30"]],
  ["timestamptz", { timeZone: "America/St_Johns" }, ["2024-03-01T00:00:00Z"], ["2024-02-29 20:30:00 -03:30"]],
  ["timestamptz", { timeZone: "Europe/London" }, ["2024-01-01T00:00:00Z"], ["2024-01-01 00:00:00 +00:00"]],
  ["timestamptz", { timeZone: "Nowhere/Known" }, ["2024-01-01T00:00:00Z"], ["2024-01-01 00:00:00 UTC"]],
];

test("cells are spelled in the table's zone and locale, with every digit", () => {
  for (const [type, spelling, stored, shown] of columns) {
    expect(stored.map(cellWriter(stored, type, spelling))).toEqual(shown);
  }
});

test("a question in any script gives a name", () => {
  expect(["Umsatz im März?", "Какой доход?", "月別の売上", "कुल बिक्री"].map(slug)).toEqual([
    "umsatz-im-marz",
    "какой-доход",
    "月別の売上",
    "कुल-बिक्री",
  ]);
});
