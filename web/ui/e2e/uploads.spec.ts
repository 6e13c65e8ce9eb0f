import type { Page } from "@playwright/test";
import writeXlsxFile from "write-excel-file/node";
import { sql } from "./harness/model";
import { ask, button, expect, expectAccessible, test } from "./harness/test";

async function drop(page: Page, name: string, content: Buffer) {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(file.bytes)], file.name));
      return transfer;
    },
    { name, bytes: [...content] },
  );
  await page.getByRole("textbox", { name: "Question", exact: true }).dispatchEvent("drop", { dataTransfer });
}

test("an analyst drops a workbook, corrects its preview, asks about it and sees a chart", async ({
  page,
  model,
  operator,
}) => {
  const { key } = await (await operator.post("/v1/keys", { data: { role: "analyst" } })).json();
  await page.request.post("/v1/session", {
    data: { key },
    headers: { "X-Requested-With": "quern" },
    failOnStatusCode: true,
  });
  const rows = [
    ["Takings of the year"],
    [],
    ["shop", "postcode", "takings"],
    ["Leeds", 420, 70],
    ["York", 511, 30],
    ["Hull", 630, 55],
  ];
  await page.goto("/");
  await drop(page, "takings.xlsx", await writeXlsxFile(rows).toBuffer());
  await button(page, "Upload").click();

  const file = page.getByRole("region", { name: "takings.xlsx" });
  await expect(file).toContainText("3 rows · header in row 3");
  for (const [row, shown] of [
    ["4", "Leeds"],
    ["3", "takings"],
  ] as const) {
    await button(file, "Correct the reading").click();
    await page.getByLabel("Header row").fill(row);
    await button(page, "Read again").click();
    await expect(file.getByLabel(`Type of ${shown}`)).toBeVisible();
  }
  await file.getByLabel("Type of postcode").selectOption("text");
  await expect(file.getByLabel("Type of postcode")).toHaveValue("text");
  await expectAccessible(page);

  const step = sql(
    "shops",
    "Takings by shop",
    "SELECT shop, takings FROM takings WHERE postcode LIKE '%' ORDER BY 2 DESC",
  );
  model.willReply({ steps: [step], answer: "{{shops.shop}} took the most." });
  await page.getByRole("link", { name: "Ask about it" }).click();
  const run = await ask(page, "Which shop took the most?");
  await expect(run).toContainText("Leeds took the most.");
  await expect(run.locator(".mark-rect.role-mark path")).toHaveCount(3);
});

test("a file that cannot be read is refused with the cause, and can be attached instead", async ({ page }) => {
  await page.goto("/");
  await drop(page, "scan.csv", Buffer.from("%PDF-1.7"));
  await button(page, "Upload").click();
  await expect(page.getByRole("alert")).toContainText("it is a PDF");
  await button(page, "Attach instead").click();
  await expect(page.getByRole("list", { name: "Attachments" })).toHaveText("scan.csv");
});
