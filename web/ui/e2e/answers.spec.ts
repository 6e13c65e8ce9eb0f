import { python, sql } from "./harness/model";
import { count, monthly, revenueTrend, trend } from "./harness/plans";
import { ask, button, downloadFrom, expect, expectAccessible, runOwn, test } from "./harness/test";

test("an example question gets an answer with a drawn chart, and a figure leads to its cell", async ({
  page,
  model,
}) => {
  model.willReply(revenueTrend);
  await page.goto("/");
  await expect(page.getByRole("region", { name: "Tables" })).toContainText("order_items");
  await expectAccessible(page);
  await page.getByRole("region", { name: "Example questions" }).getByRole("button").first().click();
  await button(page, "Ask the model").click();

  const run = page.getByRole("article").nth(1);
  await expect(run).toContainText(/Revenue grows by \$[\d,]+ a month/);
  await expect(run.locator(".mark-line path").first()).toHaveAttribute("d", /^M([^L]+L){23}/);
  await run.getByRole("combobox", { name: "Chart type" }).selectOption("bar");
  const bars = run.locator(".mark-rect.role-mark path");
  await expect(bars).toHaveCount(24);
  await bars.first().hover();
  await expect(page.getByRole("tooltip")).toContainText(/Jan.*2023|2023-01/);

  for (const [format, signature] of Object.entries({ PNG: "PNG", SVG: "<svg" })) {
    await button(run, "Export").click();
    const image = await downloadFrom(page, page.getByRole("menuitem", { name: format }));
    expect(image.subarray(0, 8).toString()).toContain(signature);
  }

  const figure = run.locator(".figure").last();
  await figure.click();
  const origin = run.getByRole("region", { name: "Where this figure comes from" });
  await expect(origin).toContainText("date_trunc");
  const cell = Number((await origin.locator("td[aria-current]").textContent())?.replaceAll(",", ""));
  await expect(figure).toHaveText(`$${Math.round(cell).toLocaleString("en")}`);
  await expectAccessible(page);
});

test("the model's bold and code are styled, and a cell's stars stay stars", async ({ page, model }) => {
  const steps = [sql("top", "A cell", "SELECT '**a** `b`' AS name, 7 AS n")];
  model.willReply({ steps, answer: "🏆 **{{top.name}} has {{top.n}}** in `orders`, and 2 ** 3 is not bold." });
  const answer = (await ask(page, "Which has the most, of 2 or 3?")).locator(".answer");
  await expect(answer).toHaveText("🏆 **a** `b` has 7 in orders, and 2 ** 3 is not bold.");
  await expect(answer.locator("strong")).toHaveText("**a** `b` has 7");
  await expect(answer.locator("code")).toHaveText("orders");
});

test("a failed attempt stands before its repair, with its error and folded output", async ({ page, model }) => {
  const code = "import sys\nfor i in range(200): print('line', i)\nprint('careful', file=sys.stderr)\nmonthly['sales']";
  model.willReply({ steps: [monthly, { ...trend, code }] }, { ...revenueTrend, steps: [trend] });
  const run = await ask(page, "Is revenue growing?");
  await expect(run).toContainText("Revenue grows");
  await button(run, /Trace 3 steps · 1 repair/).click();

  const steps = run.getByRole("list", { name: "Steps" }).getByRole("listitem");
  await expect(steps).toHaveText([/Revenue by month.*Done.*SQL/, /Fit a line.*Failed.*Python/, /Fit a line.*Done/]);
  const failed = steps.nth(1);
  await failed.getByRole("button").click();
  await expect(failed.getByRole("alert")).toContainText(/CODE_ERROR.*KeyError/s);
  await expect(failed.getByTitle("A DataFrame from an earlier step")).toHaveText("monthly");
  await expect(failed.locator(".stderr")).toContainText("careful");
  await expect(failed).not.toContainText("line 100");
  await expectAccessible(page);
  await button(failed, /Show 180 lines/).click();
  await expect(failed).toContainText("line 100");
});

test("a table keeps every digit, and sorts, pages and downloads the whole result", async ({ page, model }) => {
  const code = `SELECT n, 9007199254740993 AS big, 12.25 + n % 2 / 4.0 AS price, 1.234567890123456789012 AS fine,
    '{"id": 12345678901234567890}'::jsonb AS doc, date '2024-01-01' AS day FROM generate_series(1, 260) n`;
  model.willReply({
    steps: [sql("digits", "Awkward numbers", code)],
    chart: null,
    answer: "The last is {{digits.n[259]}}.",
  });
  await page.goto("/");
  await button(page, "Chart").click();
  const run = await ask(page, "Show awkward numbers");
  await expect(run).toContainText("The last is 260");
  const firstRow = run.locator("tbody tr").first().getByRole("cell");
  await expect(firstRow.nth(3)).toHaveText("1.23");
  await button(run, "Every digit").click();
  const rest = [
    "9007199254740993",
    /^12\.(50|25)$/,
    "1.234567890123456789012",
    '{"id":12345678901234567890}',
    "Jan 1, 2024",
    "",
  ];
  await expect(firstRow).toHaveText(["1", ...rest]);
  await button(run, "Last page").click();
  await expect(firstRow).toHaveText(["251", ...rest]);
  await button(run, "n").click();
  await button(run, "n").click();
  await expect(firstRow.first()).toHaveText("260");

  await button(run, "Chart").click();
  await button(run, "Table").click();
  await expect(firstRow.first()).toHaveText("260");

  await button(run, "Download").click();
  const csv = await downloadFrom(page, page.getByRole("menuitem", { name: "CSV" }));
  expect(csv.toString().trim().split("\n")).toHaveLength(261);
  expect(csv.toString().split("\n")[1]).toMatch(/^260,/);
  await button(run, "260").click();
  await expect(run.locator("td[aria-current]")).toHaveText("260");
});

test("a hostile cell value stays text in the answer, the chart, its tooltip and the table", async ({ page, model }) => {
  const hostile = `<img src=x onerror="document.title=1"> ![a](/pixel.png)`;
  const code = `SELECT '${hostile}' AS "<b>label</b>", '${hostile}' AS label, 5 AS n UNION ALL SELECT 'b', 'b', 3`;
  model.willReply({
    steps: [sql("cells", "<script>alert()</script>", code)],
    chart: { step: "cells", mark: "bar", x: "label", y: "n" },
    answer: "😀 <i>Top</i> is {{cells.label}}.",
  });
  const run = await ask(page, "Which <u>label</u> leads?");
  await expect(run.locator(".answer")).toHaveText(`😀 <i>Top</i> is ${hostile}.`);
  await run.locator(".mark-rect.role-mark path").first().hover();
  await expect(page.getByRole("tooltip")).toContainText(hostile);
  await button(run, hostile).click();
  await expect(run.locator("td[aria-current]")).toHaveText(hostile);
  await expect(run.locator("img, script, b, i, u")).toHaveCount(0);
});

test("a step is edited and run again with no model, and the steps after it follow", async ({ page, model }) => {
  const doubled = python("doubled", "Double it", "int(counted.n[0]) * 2", ["counted"]);
  model.willReply({ steps: [...count(21).steps, doubled], answer: "It is {{doubled.value}}." });
  const run = await ask(page, "What is twice the count?");
  await button(run, "42").waitFor();
  await button(run, /Trace/).click();
  await button(run, /Count them/).click();
  await button(run, "Edit and rerun").click();
  await run.getByRole("textbox", { name: "SQL code" }).fill("SELECT 400 AS n");
  await page.keyboard.press("Control+Enter");

  const edited = page.getByRole("article", { name: "Edited: Count them" });
  await expect(edited).toContainText("No model was used");
  await button(edited, "Table").last().click();
  await expect(edited.getByRole("cell", { name: "800" })).toBeVisible();
  await expect(edited.getByRole("cell", { name: "400" })).toBeVisible();
  expect(model.prompts).toHaveLength(1);
});

test("an edit changes one of two steps with the same name, and what one's own code prints is in view", async ({
  page,
}) => {
  await page.goto("/");
  await expect(await runOwn(page, "Python", "before = 200\nprint('it was', before)")).toContainText("it was 200");
  const run = await runOwn(page, "Python", "(230 - before) / 2");
  await expect(run.getByRole("cell", { name: "15" })).toBeVisible();
  await button(run, /Your Python/).click();
  await button(run, "Edit and rerun").click();
  await run.getByRole("textbox", { name: "Python code" }).fill("(241 - before) / 2");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByRole("article", { name: /^Edited/ })).toContainText("20.5");
});

test("paging keeps the columns in view, and a failed sort or download says why and is tried again", async ({
  page,
}) => {
  const columns = Array.from({ length: 30 }, (_, index) => `n AS column_${index}`);
  await page.goto("/");
  const run = await runOwn(page, "SQL", `SELECT ${columns.join(", ")} FROM generate_series(1, 120) n`);
  const table = run.getByRole("group", { name: "Table my_sql" });
  await table.evaluate((box) => box.scrollTo(500, 300));
  await button(run, "Next page").click();
  await expect(table.getByRole("rowheader").first()).toHaveText("51");
  expect(await table.evaluate((box) => [box.scrollLeft, box.scrollTop])).toEqual([500, 0]);

  await page.route("**/result?*", (route) => route.abort(), { times: 1 });
  await button(run, "column_6").click();
  await expect(run.getByRole("alert")).toContainText("cannot be reached");
  await page.route("**/result?format=*", (route) => route.fulfill({ status: 410, json: { detail: "It expired." } }), {
    times: 1,
  });
  await button(run, "Try again").click();
  await expect(table.getByRole("rowheader").first()).toHaveText("1");

  await button(run, "Download").click();
  await page.getByRole("menuitem", { name: "CSV" }).click();
  const failure = page.getByRole("dialog", { name: "The download failed" });
  await expect(failure).toContainText("It expired.");
  expect((await downloadFrom(page, button(failure, "Try again"))).toString()).toMatch(/^column_0,/);
});
