import type { Page } from "@playwright/test";
import writeXlsxFile from "write-excel-file/node";
import { sql } from "./harness/model";
import { ask, button, csvFile, expect, expectAccessible, signInAs, test } from "./harness/test";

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
  await signInAs(page, operator, "analyst");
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

test("a batch is stored but for its bad file, and its uploader sees what rests on it before removing it", async ({
  page,
  model,
  operator,
}) => {
  await signInAs(page, operator, "analyst");
  await page.goto("/sources");
  const files = [csvFile("bad.csv", "%PDF-1.7"), csvFile("crates.csv", "kind,n\ntea,4\n")];
  await page.getByLabel("Files to upload").setInputFiles(files);
  await page.getByLabel("Source", { exact: true }).fill("upload-crates");
  await button(page, "Upload").click();
  await expect(page.getByRole("alert")).toContainText(
    /Stored in upload-crates: crates\.csv\.\s+bad\.csv was not stored.*PDF/,
  );
  await button(page, "Cancel").click();

  await page.getByRole("link", { name: "upload-crates" }).click();
  await page.getByRole("link", { name: "Ask about it" }).click();
  model.willReply({ steps: [sql("counted", "Count", "SELECT n FROM crates")], answer: "{{counted.n}}." });
  await button(await ask(page, "Сколько ящиков?"), "Save").click();
  const conversation = page.url();
  await expect(page.getByLabel("Name")).toHaveValue("сколько-ящиков");
  await button(page.getByRole("dialog"), "Save").click();
  await expect(page).toHaveURL(/analyses/);

  await page.goto("/sources/upload-crates/settings");
  await button(page, "Remove").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("region", { name: "Saved analyses" })).toContainText("Сколько ящиков?");
  await expectAccessible(page);
  await button(dialog, "Remove").click();
  await expect(page).toHaveURL("/sources");
  await page.goto(conversation);
  await expect(page.getByText("upload-crates, was removed")).toBeVisible();
  await expect(page.getByRole("combobox", { name: "Source" })).toHaveValue("");
});
