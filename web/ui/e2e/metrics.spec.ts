import { count } from "./harness/plans";
import { button, expect, expectAccessible, test } from "./harness/test";

test("a completed question is answered with no model, shows its definitions, and can go to the model", async ({
  page,
  model,
}) => {
  model.willReply(count(7));
  await page.goto("/");
  const box = page.getByRole("textbox", { name: "Question", exact: true });
  await box.fill("revenue by chan");
  await expect(page.getByRole("listbox").getByRole("option").first()).toContainText("channel");
  await expectAccessible(page);
  await box.press("Tab");
  await expect(page.getByText("No model needed", { exact: true })).toBeVisible();
  await box.press("Enter");

  const run = page.getByRole("article").first();
  await expect(run).toContainText("Answered without a model");
  await button(run, /Definitions/).click();
  await expect(run.getByRole("list", { name: /^Definitions/ })).toContainText("orders.status = 'completed'");
  expect(model.prompts).toHaveLength(0);
  await button(run, "Ask the model").click();
  await expect(page.getByRole("article").last()).toContainText("There are 7.");
});

test("a metric is checked as it is typed, charted, explained and removed", async ({ page }) => {
  await page.goto("/metrics/demo");
  await button(page, "New metric").click();
  const form = page.getByRole("dialog");
  await form.getByLabel("Name", { exact: true }).fill("takings");
  await form.getByLabel("Table", { exact: true }).fill("orders");
  await form.getByLabel("Dated by").fill("orders.ordered_at");
  await form.getByLabel("Aggregate").fill("sum(totl)");
  await expect(form).toContainText(/does not run yet.*totl/s);
  await form.getByLabel("Aggregate").fill("sum(total)");
  await expect(form.getByRole("group", { name: "Preview" }).locator("tbody tr")).toHaveCount(12);
  await expectAccessible(page);
  await button(form, "Save").click();

  await page.locator(".mark-symbol.role-mark path").nth(26).click();
  const why = page.getByRole("dialog", { name: "Explain this change" });
  await expect(why.getByRole("combobox", { name: "Period" })).toHaveValue("2025-03-01");
  await expect(why.locator(".kpi").first()).toBeVisible();
  await button(why, "Close").click();

  await button(page, "Remove takings").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await expect(page.getByRole("link", { name: /^Revenue to date/ })).toBeVisible();
  await expect(page.getByRole("link", { name: /^Takings/ })).toHaveCount(0);
});
