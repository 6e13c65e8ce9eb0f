import type { APIRequestContext, Page } from "@playwright/test";
import { startHook } from "./harness/hook";
import { sql } from "./harness/model";
import { ask, button, downloadFrom, expect, expectAccessible, signInAs, test } from "./harness/test";

async function save(
  operator: APIRequestContext,
  name: string,
  code: string,
  answer: string,
  parameters: object[] = [],
) {
  const plan = { steps: [sql("df", "Read it", code)], answer };
  await operator.put(`/v1/analyses/${name}`, { data: { title: name, source: "demo", plan, parameters } });
}

function part(page: Page, heading: string) {
  return page.getByRole("article", { name: heading, exact: true });
}

async function choose(page: Page, heading: string, option: string) {
  await button(page, `Options of ${heading}`).click();
  await page.getByRole("menuitem", { name: option }).click();
}

async function layoutOf(operator: APIRequestContext, name: string) {
  const { items } = await (await operator.get(`/v1/reports/${name}`)).json();
  return items.map((item: { heading: string; width: number }) => `${item.heading} ${item.width}`);
}

test("a report is built from answers, arranged, filtered, scheduled, and opened by a viewer", async ({
  page,
  model,
  operator,
}) => {
  const question = "Which town leads?";
  const towns = sql("towns", "Towns", "SELECT * FROM (VALUES ('<b>=1+1</b> **x**', 7), ('Linz', 3)) t(town, n)");
  await save(operator, "Days", "SELECT current_date - :since AS n", "It began {{df.n}} days ago.", [
    { name: "since", type: "date", default: "today-7d" },
  ]);
  await save(operator, "Broken", "SELECT 1 / 0 AS n", "{{df.n}}");

  await page.goto("/reports");
  await button(page, "New report").click();
  await page.getByRole("dialog").getByLabel("Title").fill("Monday");
  await button(page, "Create").click();
  await button(page, "Add a part").click();
  for (const name of ["Days", "Broken"]) {
    await button(page.getByRole("dialog"), name).click();
    await button(page.getByRole("dialog"), `${name} Added`).waitFor();
  }

  model.willReply({ steps: [towns], answer: "{{towns.town}} leads with {{towns.n}}.", chart: { step: "towns" } });
  await page.goto("/");
  await button(await ask(page, question), "Add to report").click();
  await page.getByRole("menuitem", { name: "Monday" }).click();
  await expect(page.getByText("Added to “Monday”.")).toBeVisible();

  await page.goto("/reports/monday");
  await expect(part(page, "Broken").getByRole("alert")).toContainText("division by zero");
  await expect(part(page, "Days")).toContainText(/It began 7 days ago.*Computed/);
  await expect(part(page, question).locator(".answer")).toHaveText("<b>=1+1</b> **x** leads with 7.");
  await expectAccessible(page);

  const started: string[] = [];
  page.on("request", (sent) => sent.url().includes("/runs?") && started.push(sent.url()));
  await button(page, `Move ${question}`).focus();
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  await page.getByRole("slider", { name: `Width of ${question}` }).press("ArrowLeft");
  await expect.poll(() => layoutOf(operator, "monday")).toEqual([`${question} 8`, "Days 12", "Broken 12"]);
  const edge = page.getByRole("slider", { name: "Width of Days" });
  await edge.hover();
  await page.mouse.down();
  await page.mouse.move(560, 700, { steps: 4 });
  await page.mouse.up();
  await button(page, "Move Days").dragTo(part(page, question));
  await expect.poll(() => layoutOf(operator, "monday")).toEqual(["Days 4", `${question} 8`, "Broken 12"]);
  await choose(page, "Broken", "Take off this report");
  await expect(page.getByRole("article")).toHaveCount(2);
  expect(started, "arranging runs nothing again").toEqual([]);

  await page.getByLabel("Since").selectOption("30 days ago");
  await button(page, "Apply").click();
  await expect(part(page, "Days")).toContainText("It began 30 days ago.");
  await expect(page).toHaveURL("/reports/monday?since=today-30d");
  expect(started, "only the part that follows the filter").toHaveLength(1);
  await button(page, "Export report").click();
  const exported = await downloadFrom(page, page.getByRole("menuitem", { name: "Web page" }));
  expect(exported.toString()).toMatch(/It began .*>30<.* days ago/);

  const [slack, form] = [await startHook(), page.getByRole("dialog")];
  await button(page, "Schedule").click();
  await expect(form.getByRole("status", { name: "Next times" })).toContainText("Every Monday at 8:30");
  await form.getByLabel("Channel of recipient 1").selectOption("Slack");
  await form.getByLabel("Address of recipient 1").fill(slack.url);
  await button(form, "Save and send a test").click();
  await expect(form).toContainText("Test: sent");
  expect(JSON.parse(slack.bodies[0] ?? "").text).toContain(
    "It began 30 days ago.\n&lt;b&gt;=1+1&lt;/b&gt; **x** leads with 7.",
  );
  await button(form, "Save").click();
  await expect(form).toHaveCount(0);
  await operator.delete("/v1/schedules/monday");

  await choose(page, "Days", "Ask a follow-up");
  await expect(page).toHaveURL(/\/c\//);
  await expect(page.locator("article.run")).toContainText("It began 30 days ago.");
  expect(model.prompts).toHaveLength(1);

  await signInAs(page, operator, "viewer");
  await page.goto("/");
  await page.getByRole("link", { name: /^Monday/ }).click();
  await expect(part(page, "Days")).toContainText("It began 7 days ago.");
  await expect(page.getByRole("slider").or(button(page, /^Move |Add a part|Schedule/))).toHaveCount(0);
  await button(part(page, question), "7").click();
  const origin = page.getByRole("region", { name: "Where this figure comes from" });
  await expect(origin.locator("td[aria-current]")).toHaveText("7");
  await expect(page.getByRole("main")).not.toContainText("SELECT");
  await button(origin, "Show the code").click();
  await expect(origin).toContainText("SELECT");
});

test("a part keeps a value of its own, and another's edit is not overwritten", async ({ page, operator }) => {
  await save(operator, "Doubled", "SELECT 2 * :base AS n", "Twice is {{df.n}}.", [{ name: "base", type: "integer" }]);
  const items = [{ analysis: "Doubled" }, { analysis: "Doubled", title: "Own" }];
  await operator.put("/v1/reports/own", { data: { items } });
  await page.goto("/reports/own");
  await expect(part(page, "Doubled")).toContainText("Set the filters above");

  await choose(page, "Own", "Title, width and values");
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("switch").check();
  await dialog.getByLabel("Base", { exact: true }).fill("50");
  await button(dialog, "Save").click();
  await page.getByRole("form", { name: "Filters" }).getByLabel("Base").fill("4");
  await button(page, "Apply").click();
  await expect(page.getByRole("article")).toContainText(["Twice is 8.", /Base: 50.*Twice is 100\./]);
  await button(page, "Save as the defaults").click();
  await expect(page).toHaveURL("/reports/own");

  await operator.put("/v1/reports/own", { data: { title: "Theirs", items } });
  await choose(page, "Own", "Move earlier");
  await expect(page.getByText("Someone else changed this report first.")).toBeVisible();
  await expect(page.getByRole("heading", { name: "Theirs" })).toBeVisible();

  await page.goto("/analyses/Doubled");
  await button(page, "Delete Doubled").click();
  await expect(dialog.getByRole("region", { name: "Reports" })).toContainText("Theirs");
  await button(dialog, "Delete").click();
  await expect(page).toHaveURL("/analyses");
  await page.goto("/reports/own");
  await expect(part(page, "Own")).toContainText("“Doubled” has been removed");
});

test("an export says that it waits for the renderer's install", async ({ page }) => {
  await page.route("/v1/renderer", (route) => route.fulfill({ json: { state: "installing", message: "5s so far" } }));
  await page.goto("/reports/sales");
  await expect(part(page, "Sales at a glance")).toContainText(/Revenue was \$[\d,]+ from/);
  await button(page, "Export report").click();
  const pdf = downloadFrom(page, page.getByRole("menuitem", { name: "PDF" }));
  await expect(page.getByText("5s so far")).toBeVisible();
  expect((await pdf).subarray(0, 4).toString()).toBe("%PDF");
});
