import { sql } from "./harness/model";
import { count } from "./harness/plans";
import { ask, button, downloadFrom, expect, expectAccessible, test } from "./harness/test";

test("a connection test names the cause, and the form keeps what was typed", async ({ page, operator }) => {
  const { url } = await (await operator.get("/v1/sources/demo")).json();
  const wrongPassword = Object.assign(new URL(url), { password: "wrong" }).href;
  await page.goto("/sources");
  await button(page, "Add a database").click();
  await page.getByLabel("URL").fill(wrongPassword);
  await button(page, "Test connection").click();
  await expect(page.getByRole("alert")).toContainText(/password/i);
  await expect(page.getByLabel("URL")).toHaveValue(wrongPassword);
  await expectAccessible(page);
  await page.getByRole("textbox", { name: "Name" }).fill("second");
  await button(page, "Add").click();
  await expect(page.getByRole("alert")).toContainText(/password/i);
  await page.getByLabel("URL").fill("postgres://");
  await expect(page.getByRole("alert")).toHaveCount(0);

  await button(page, "Cancel").click();
  await page.goto("/sources/demo/settings");
  await button(page, "Change").click();
  await expect(page.getByLabel("URL")).toHaveValue(url);
  await button(page, "Test connection").click();
  await expect(page.getByText("Connected to PostgreSQL.")).toBeVisible();
});

test("the schema browser finds a column and shows its table's first rows", async ({ page }) => {
  await page.goto("/");
  await button(page, "Schema").click();
  const panel = page.getByRole("complementary", { name: "Schema" });
  await panel.getByRole("searchbox").fill("unit_cost");
  await panel.getByRole("listitem").getByRole("button").click();
  await button(panel, "Show the first rows").click();
  await expect(page.getByRole("columnheader", { name: "list_price" })).toBeVisible();
});

test("knowledge is edited, exported and imported, and reaches the model", async ({ page, model }) => {
  await page.goto("/sources/demo/knowledge");
  const before = await downloadFrom(page, page.getByRole("link", { name: "Export YAML" }));
  await button(page, "Add a term").click();
  const term = page.getByLabel(/^Term of/).last();
  await term.fill("whale");
  await page
    .getByLabel(/^Meaning of/)
    .last()
    .fill("A customer who spent over 5,000.");
  await expectAccessible(page);
  await button(page, "Save").click();
  await expect(page.getByText("The next question uses it")).toBeVisible();

  model.willReply(count(4));
  await page.goto("/");
  await button(await ask(page, "How many whale customers are there?"), "4").waitFor();
  expect(model.prompts[0]).toContain("A customer who spent over 5,000.");

  await page.goto("/sources/demo/knowledge");
  await expect(term).toHaveValue("whale");
  await page.getByLabel("YAML file").setInputFiles({ name: "demo.yaml", mimeType: "application/yaml", buffer: before });
  await button(page, "Replace").click();
  await expect(term).not.toHaveValue("whale");
});

test("a good answer is rated and verified, and the same code is then marked verified", async ({ page, model }) => {
  model.willReply(count(77), count(77));
  const first = await ask(page, "How many sevens?");
  await button(first, /Good answer/).click();
  await expect(button(first, /Good answer/)).toHaveAttribute("aria-pressed", "true");
  await expect(first).not.toContainText("Verified");

  await page.goto("/admin/feedback");
  await button(page, "Verify").click();
  await expect(page.getByRole("dialog")).toContainText("SELECT 77 AS n");
  await button(page.getByRole("dialog"), "Verify").click();
  await expect(page.getByText("now a verified question")).toBeVisible();
  await expect(page.getByRole("listitem").filter({ hasText: "There are 77." })).toContainText("Verified");
  await page.goto("/");
  await expect(await ask(page, "How many sevens?")).toContainText("Verified");
});

test("a thorough run shows the result that lost the vote", async ({ page, model }) => {
  model.willReply(count(2), ...Array(8).fill(count(1)));
  await page.goto("/");
  await button(page, "Thorough").click();
  const run = await ask(page, "One or two?");
  await expect(run.locator(".answer")).toHaveText("There are 1.");
  await expect(run.getByRole("region", { name: "Other results" })).toContainText("1 vote There are 2.");
});

test("the privacy switch keeps stored values out of the prompt", async ({ page, model, operator }) => {
  await page.goto("/sources/demo/settings");
  await Promise.all([page.waitForResponse("/v1/sources/demo"), page.getByRole("switch").click()]);
  model.willReply(count(6));
  await page.goto("/");
  await button(await ask(page, "How many customers in germny?"), "6").waitFor();
  await operator.patch("/v1/sources/demo", { data: { private: false } });
  expect(model.prompts[0]).toContain("signed_up_on");
  expect(model.prompts[0]).not.toContain("Germany");
});

test("a wrong answer is corrected from its feedback, and verified under its question", async ({
  page,
  model,
  operator,
}) => {
  model.willReply(count(60));
  await button(await ask(page, "How many are right?"), "Wrong answer").click();
  await button(page, "Send").click();
  await page.getByRole("link", { name: "Admin" }).click();
  await page.getByRole("link", { name: "Feedback" }).click();
  const card = page.getByRole("listitem").filter({ hasText: "There are 60." });
  await button(card, "Mark as handled").click();
  await expect(card).toContainText("Handled");
  await expectAccessible(page);
  await button(card, "Correct it").click();

  await expect(page.getByRole("article")).toContainText("There are 60.");
  await button(page, /Trace/).click();
  await button(page, /Count them/).click();
  await button(page, "Edit and rerun").click();
  await page.getByRole("textbox", { name: "SQL code" }).fill("SELECT 61 AS n");
  await page.keyboard.press("Control+Enter");
  const edited = page.getByRole("article", { name: /^Edited/ });
  await button(edited, "Verify").click();
  await page.getByLabel("The question that").fill("How many are right?");
  await button(page.getByRole("dialog"), "Verify").click();
  await expect(edited).toContainText("Kept as a verified question");
  const { verified } = await (await operator.get("/v1/sources/demo/knowledge")).json();
  const pair = verified.find(({ question }: { question: string }) => question === "How many are right?");
  expect(JSON.stringify(pair)).toContain("SELECT 61 AS n");
});

test("a source's zone and locale are saved beside a colleague's edit, and spell its tables", async ({
  page,
  model,
  operator,
}) => {
  const knowledge = "/v1/sources/demo/knowledge";
  const before = await (await operator.get(knowledge)).json();
  await page.goto("/sources/demo/knowledge");
  await page.getByLabel("Time zone").fill("Europe/Berlin");
  await page.getByLabel("Locale").fill("de-DE");
  await page.getByLabel("Fiscal year").selectOption("April");
  await operator.put(knowledge, { data: { ...before, description: "A colleague's words" } });
  await button(page, "Save").click();
  await button(page.getByRole("alert"), "Save over it").click();
  await expect(page.getByText("The next question uses it")).toBeVisible();
  const saved = await (await operator.get(knowledge)).json();
  expect(saved).toMatchObject({ description: "A colleague's words", time_zone: "Europe/Berlin", fiscal_year_start: 4 });

  const code = "SELECT timestamptz '2024-02-29 23:30Z' AS at, 9551.50 AS total, 2024 AS year";
  model.willReply({ steps: [sql("late", "A late order", code)], answer: "See {{late.year}}." });
  await page.goto("/");
  const run = await ask(page, "Wann war das?");
  await run.locator(".answer").waitFor();
  await operator.put(knowledge, { data: before });
  await button(run, "Table").click();
  await expect(run.locator("tbody").getByRole("cell")).toHaveText([
    "1. März 2024 00:30:00 +01:00",
    /^9\.551,50?$/,
    "2024",
    "",
  ]);
  await button(run, "Download").click();
  const csv = await downloadFrom(page, page.getByRole("menuitem", { name: "CSV" }));
  expect(csv.toString()).toMatch(/2024-03-01.00:30:00/);
});
