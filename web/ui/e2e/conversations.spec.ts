import { held, python } from "./harness/model";
import { count, revenueTrend } from "./harness/plans";
import { ask, button, downloadFrom, expect, expectAccessible, test } from "./harness/test";

test("Stop ends a running step, and Continue picks up from there", async ({ page, model }) => {
  const slow = python("slow", "Wait for ever", "import time\ntime.sleep(600)");
  const after = python("after", "Carry on", "counted.n + 1", ["counted"]);
  model.willReply({ steps: [...count(7).steps, slow] }, { steps: [after], answer: "One more is {{after.n}}." });
  const run = await ask(page, "What is one more than the count?");
  await button(run, /Wait for ever.*Running…/).waitFor();
  await button(page, "Stop").click();
  await button(run, /Wait for ever.*Cancelled/).waitFor();
  await button(run, "Continue").click();
  await expect(page.getByRole("article").last()).toContainText("One more is 8.");
  await expect(button(page, "Continue")).toHaveCount(0);
});

test("a reload during a run loses nothing and repeats nothing", async ({ page, model }) => {
  const { reply, release } = held();
  model.willReply({ steps: count(7).steps }, reply);
  const run = await ask(page, "How many are there, slowly?");
  await button(run, /Count them.*Done/).waitFor();
  await page.reload();
  await expect(run).toContainText("Reading the results…");
  await expect(button(run, /Count them.*Done/)).toHaveCount(1);
  await expect(button(page, "Stop")).toBeVisible();
  release({ answer: "There are {{counted.n}}." });
  await expect(run).toContainText("There are 7.");
});

test("a failed question is reworded in place, and a clarifying question is answered in place", async ({
  page,
  model,
}) => {
  model.willReply();
  const failed = await ask(page, "How many thingies?");
  await expect(failed.getByRole("alert")).toContainText("MODEL_ERROR");

  model.willReply({ clarify: "Do you mean returned ones too?" }, count(3));
  await button(failed, "Reword").click();
  await page.getByRole("textbox", { name: "Reworded question" }).fill("How many orders?");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("article")).toHaveText([/How many orders.*Do you mean returned ones too/]);
  await page.getByRole("textbox", { name: "Your reply" }).fill("Yes, all of them");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("article").last()).toContainText("There are 3.");
  expect(model.prompts.at(-1)).toContain("Do you mean returned ones too?");
});

test("a conversation is renamed, found, exported and deleted", async ({ page, model }) => {
  model.willReply(count(5));
  await button(await ask(page, "Count the crates"), "5").waitFor();
  const choose = async (action: string) => {
    await button(page, "Conversation actions").click();
    return page.getByRole("menuitem", { name: action });
  };
  await (await choose("Rename")).click();
  const title = page.getByRole("textbox", { name: "Title" });
  await title.fill("  ");
  await page.keyboard.press("Enter");
  await expect(title).toHaveJSProperty("validationMessage", "Enter more than spaces.");
  await title.fill("Stock check");
  // Escape asks before it drops an edit, and Playwright declines.
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  await expect(title).toHaveValue("Stock check");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await page.getByRole("searchbox", { name: "Search conversations" }).fill("stock");
  await expect(page.getByRole("list", { name: "Today" }).getByRole("link")).toHaveText(["Stock check"]);

  const notebook = await downloadFrom(page, await choose("Export as a notebook"));
  expect(JSON.stringify(JSON.parse(notebook.toString()).cells)).toContain("SELECT 5 AS n");

  const address = page.url();
  await (await choose("Delete")).click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page.getByText("Nothing matches that.")).toBeVisible();
  await page.goto(address);
  await expect(page.getByText("There is no such conversation")).toBeVisible();
});

test("at phone width an answer fits the screen and the menu is a drawer", async ({ page, model }) => {
  await page.setViewportSize({ width: 375, height: 740 });
  model.willReply(revenueTrend);
  const run = await ask(page, "How is revenue on a phone?");
  await expect(run.locator(".mark-line path").first()).toBeVisible();
  for (const part of [run.locator(".chart svg"), button(page, "Ask")]) {
    const box = await part.boundingBox();
    expect(box && box.x + box.width).toBeLessThanOrEqual(375);
  }
  await expectAccessible(page);
  await button(page, "Open the menu").click();
  await page.getByRole("link", { name: "Sources" }).click();
  await expect(page.getByRole("heading", { name: "Sources" })).toBeVisible();
  await expect(page.getByRole("navigation", { name: "Main" })).toBeHidden();
});

test("a run is still followed after a proxy's refusal", async ({ page, model }) => {
  const reading = /\/v1\/runs\/[^/]+\?/;
  await page.route(reading, (route) => route.fulfill({ status: 502 }), { times: 1 });
  model.willReply(
    page.waitForResponse((response) => reading.test(response.url()) && response.ok()).then(() => count(8)),
  );
  await expect(await ask(page, "How many, through a bad proxy?")).toContainText("There are 8.");
});

test("Stop works with more running tabs than the browser has connections", async ({ page, model }) => {
  model.willReply(held().reply);
  const run = await ask(page, "How many tabs?");
  await expect(run).toContainText("Planning…");
  for (let opened = 1; opened < 8; opened++) {
    const tab = await page.context().newPage();
    await tab.goto(page.url());
    await button(tab, "Stop").waitFor();
  }
  await button(page, "Stop").click();
  await expect(run).toContainText("Stopped");
});

test("a reworded answer that rests on the stopped run's table shows that table and its code", async ({
  page,
  model,
}) => {
  model.willReply({ steps: count(31).steps }, held().reply, { answer: "Still {{counted.n}}." });
  const stopped = await ask(page, "How many, to be stopped?");
  await expect.poll(() => model.prompts.length).toBe(2);
  await button(page, "Stop").click();
  await button(stopped, "Reword").click();
  await page.getByRole("textbox", { name: "Reworded question" }).fill("How many, again?");
  await page.keyboard.press("Enter");
  const run = page.getByRole("article", { name: "How many, again?" });
  await button(run, "31").waitFor();
  await page.reload();
  await button(run, "Table").click();
  await expect(run.getByRole("cell", { name: "31" })).toBeVisible();
  await button(run, "31").click();
  await expect(run).toContainText("SELECT 31 AS n");
});

test("the switches and an unsent question outlive a reload, and a reply is sent once and follows them", async ({
  page,
  model,
}) => {
  model.willReply({ clarify: "Which year?" }, count(3));
  await page.goto("/");
  await button(page, "Chart").click();
  await page.getByRole("textbox", { name: "Question" }).fill("How many that year?");
  await page.reload();
  await button(page, "Ask").dblclick();
  await page.getByRole("textbox", { name: "Your reply" }).fill("2024");
  await expect(page.getByRole("textbox", { name: "Question" })).toBeEmpty();

  const sent: unknown[] = [];
  page.on("request", (request) => request.method() === "POST" && sent.push(request.postDataJSON()));
  await page.getByRole("textbox", { name: "Your reply" }).evaluate((box: HTMLTextAreaElement) => {
    box.form?.requestSubmit();
    box.form?.requestSubmit();
  });
  await expect(page.getByRole("article").last()).toContainText("There are 3.");
  expect(sent).toMatchObject([{ question: "2024", chart: false }]);
});

test("a refused first question leaves no conversation, and the next one works", async ({ page, model, operator }) => {
  model.willReply(count(2));
  const refusal = { status: 429, json: { detail: "Too many runs." } };
  await page.route(/\/v1\/runs\?/, (route) => route.fulfill(refusal), { times: 1 });
  const newest = async () => (await (await operator.get("/v1/conversations")).json()).items[0]?.id;
  const before = await newest();
  await ask(page, "Is it refused?");
  await expect(page.getByRole("alert")).toHaveText("Too many runs.");
  expect(await newest()).toBe(before);
  await expect(await ask(page, "Is it refused?")).toContainText("There are 2.");
});
