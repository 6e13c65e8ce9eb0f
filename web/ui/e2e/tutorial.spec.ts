import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { ask, button, expect, test } from "./harness/test";

async function upload(page: Page, rows: string) {
  await page.goto("/");
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "sales.csv"));
    return transfer;
  }, rows);
  await page.getByRole("textbox", { name: "Question", exact: true }).dispatchEvent("drop", { dataTransfer });
  await button(page, "Upload").click();
  return page.getByRole("region", { name: "sales.csv" });
}

test("the tutorial leads from a file to a saved analysis, with no model", async ({ page, model, operator }) => {
  const tutorial = await readFile("../../docs/tutorial.md", "utf8");
  const rows = /```csv\n(.*?)```/s.exec(tutorial)?.[1] ?? "";
  model.willReply();
  await expect(await upload(page, rows)).toContainText("6 rows");

  await page.goto("/metrics/sales");
  await button(page, "Suggest").click();
  await button(page, /^Accept/).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await button(page, "New metric").click();
  const form = page.getByRole("dialog");
  await form.getByLabel("Name", { exact: true }).fill("turnover");
  await form.getByLabel("Table", { exact: true }).fill("sales");
  await form.getByLabel("Aggregate").fill("sum(amount)");
  await form.getByLabel("Dated by").fill("day");
  await expect(form.getByRole("group", { name: "Preview" }).locator("tbody tr")).toHaveCount(3);
  await button(form, "Save").click();
  await expect(form).toHaveCount(0);

  await page.goto("/");
  await page.getByRole("combobox", { name: "Source" }).selectOption("sales");
  const run = await ask(page, "Turnover by month");
  await expect(run).toContainText("420.75");
  await expect(run.locator(".mark-symbol.role-mark path")).toHaveCount(3);
  await button(run, "Save").click();
  await button(page.getByRole("dialog"), "Save").click();
  await button(page, "Ask about it").waitFor();

  await expect(await upload(page, `${rows}2025-04-05,North,777.25\n`)).toContainText("7 rows");
  await page.goto("/analyses/turnover-by-month");
  await expect(page.getByRole("main")).toContainText("777.25");
  const csv = await (await operator.get("/v1/analyses/turnover-by-month/result?format=csv")).text();
  expect(csv).toContain("2025-04-01,777.25");
  expect(model.prompts).toHaveLength(0);

  await operator.delete("/v1/analyses/turnover-by-month");
  await operator.delete("/v1/sources/sales");
});
