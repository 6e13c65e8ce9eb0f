import { startHook } from "./harness/hook";
import { button, expect, expectAccessible, test } from "./harness/test";

test("an alert is set up, tested, edited and checked, and stops with its analysis", async ({ page, operator }) => {
  const hook = await startHook();
  const plan = { steps: [{ name: "stock", kind: "sql", code: "SELECT 7 AS units" }], answer: "{{stock.units}} left." };
  await operator.put("/v1/analyses/stock", { data: { source: "demo", plan } });
  await page.goto("/analyses/stock");
  await button(page, "Schedule").click();
  const dialog = page.getByRole("dialog");
  const times = dialog.getByRole("status", { name: "Next times" });
  await expect(times).toContainText(/Every Monday at 8:30Next: Mon, .*8:30/);
  await dialog.getByLabel("Repeat").selectOption("Other (cron)");
  await dialog.getByLabel("Cron expression").fill("often");
  await expect(dialog.getByRole("alert")).toContainText("needs a minute");
  await dialog.getByLabel("Repeat").selectOption("Every month");
  await dialog.getByLabel("Time zone").fill("Asia/Tokyo");
  await expect(times).toContainText("On the 1st of every month at 8:30");

  await dialog.getByRole("switch").check();
  await dialog.getByLabel("Condition", { exact: true }).fill("stock.units < 5");
  await dialog.getByLabel("Address of recipient 1").fill("stranger@example.org");
  await button(dialog, "Save").click();
  await expect(dialog.getByRole("alert")).toContainText("is not a member");
  await dialog.getByLabel("Channel of recipient 1").selectOption("Webhook");
  await dialog.getByLabel("Address of recipient 1").fill(hook.url);
  await button(dialog, "Save and send a test").click();
  await expect(dialog).toContainText("Test: sent");
  expect(JSON.parse(hook.bodies[0] ?? "").data).toMatchObject({ test: true, parts: [{ answer: "7 left." }] });
  await expect(dialog.getByLabel("Signing secret")).toHaveValue(/^whsec_/);
  await expectAccessible(page);
  await button(dialog, "Save").click();
  await button(dialog, "Done").click();

  await page.getByRole("link", { name: "Schedules" }).click();
  await page.getByRole("link", { name: "stock-alert" }).click();
  await button(page, "Check now").click();
  const history = page.getByRole("region", { name: "History" });
  await expect(history).toContainText("does not hold: stock.units is 7");
  await button(page, "Edit").click();
  await expect(dialog.getByLabel("Address of recipient 1")).not.toHaveValue(/secret-path/);
  await dialog.getByLabel("Condition", { exact: true }).fill("stock.units < 10");
  await button(dialog, "Save").click();
  await expect(dialog).toHaveCount(0);
  hook.status = 410;
  await button(page, "Check now").click();
  await expect(history).toContainText("It answered 410 Gone.");
  await expect(page.getByRole("link", { name: /Schedules/ })).toContainText("1 failing");
  await expectAccessible(page);

  await page.goto("/analyses/stock");
  await button(page, "Delete stock").click();
  await expect(dialog.getByRole("link", { name: /stock-alert/ })).toBeVisible();
  await button(dialog, "Delete").click();
  await page.waitForURL("**/analyses");
  await page.goto("/schedules/stock-alert");
  await expect(page.getByRole("alert")).toContainText('Saved analysis "stock" has been removed.');
  await button(page, "Delete stock-alert").click();
  await button(dialog, "Delete").click();
  await page.waitForURL("**/schedules");
});

test("an admin allows a domain, and a metric is watched for someone there", async ({ page, operator }) => {
  await page.goto("/admin/delivery");
  await page.getByLabel("Allowed domains").fill("board.example");
  await button(page, "Save").click();
  await expect(page.getByText("The domains are saved.")).toBeVisible();
  await expectAccessible(page);

  await page.goto("/schedules");
  await button(page, "New schedule").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Send", { exact: true }).selectOption("An unusual metric of demo");
  await dialog.getByLabel("Metric", { exact: true }).selectOption("revenue");
  await dialog.getByLabel("Address of recipient 1").fill("boss@board.example");
  await expect(dialog).toContainText("sends no mail until");
  await button(dialog, "Save").click();
  await expect(page.getByRole("row", { name: /revenue-alert/ })).toContainText("Every day at 8:00");
  await expectAccessible(page);
  await operator.delete("/v1/schedules/revenue-alert");
});
