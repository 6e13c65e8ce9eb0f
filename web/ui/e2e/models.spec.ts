import { ScriptedModel } from "./harness/model";
import { ask, button, expect, expectAccessible, test } from "./harness/test";

test("the operator connects, tests, uses and removes a model", async ({ page }) => {
  const second = new ScriptedModel();
  const address = await second.start();
  await page.goto("/admin/models");
  await button(page, "Connect a model").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name in Quern").fill("second");
  await dialog.getByLabel("Address").fill(address);
  await dialog.getByLabel("API key").fill("its-key");
  await dialog.getByLabel("Model", { exact: true }).fill("large");
  await dialog.getByLabel("Input price").fill("100");
  await dialog.getByRole("switch", { name: "Use it on the service plan default" }).check();
  await button(dialog, "Test").click();
  await expect(dialog.getByRole("alert")).toContainText('the key of model "second"');
  second.willReply({ answer: "Much." }, { answer: "The second model says hello." });
  await button(dialog, "Test").click();
  await expect(dialog).toContainText("replied with a plan");
  await expectAccessible(page);
  await button(dialog, "Save").click();
  await expect(page.getByRole("row", { name: "second" })).toContainText("default");

  await page.goto("/");
  await expect(await ask(page, "Who are you?")).toContainText("The second model says hello.");
  await page.goto("/admin");
  await expect(page.getByRole("row", { name: "default" })).toContainText("$0.12");

  await page.goto("/admin/plans");
  await page.getByLabel("Model", { exact: true }).selectOption("The default model");
  await button(page, /^Save/).click();
  await expect(page.getByText("It applies to the next run.")).toBeVisible();
  await page.goto("/admin/models");
  await button(page, "Delete second").click();
  await button(dialog, "Delete").click();
  await expect(page.getByText("None yet. Connect a provider")).toBeVisible();
  second.stop();
});
