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
