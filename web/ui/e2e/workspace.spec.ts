import { python } from "./harness/model";
import { ask, button, downloadFrom, expect, expectAccessible, test } from "./harness/test";

test.beforeAll(async ({ operator }) => {
  await operator.put("/v1/admin/plans/brief", { data: { sandbox: "workspace", workspace_hours: 2 } });
  await operator.put("/v1/admin/tenants/default", { data: { plan: "brief" } });
});
test.afterAll(({ operator }) => operator.put("/v1/admin/tenants/default", { data: { plan: "default" } }));

const edit = `from fpdf import FPDF
prices = pd.read_csv('prices.csv')
prices.assign(gross=prices.net * 2).to_csv('prices.csv', index=False)
pdf = FPDF()
pdf.add_page()
pdf.set_font('helvetica', size=40)
pdf.cell(text='Price list')
pdf.output('prices.pdf')
with open('logo.svg', 'w') as logo:
    logo.write('<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><script>alert(1)</script></svg>')`;

test("an attached file is edited, previewed and downloaded, and the workflow becomes a skill", async ({
  page,
  model,
}) => {
  // On a new machine, the first step waits for the workspace's runtime to be installed.
  test.slow();
  model.willReply({ steps: [python("edit", "Add the gross price", edit)], answer: "The gross prices are added." });
  await page.goto("/");
  const prices = { name: "prices.csv", mimeType: "text/csv", buffer: Buffer.from("item,net\ntea,4\n") };
  await page.getByLabel("Files to attach").setInputFiles(prices);
  const run = await ask(page, "Add a gross column");
  await expect(run).toContainText("The gross prices are added.", { timeout: 300_000 });

  const versions = run.getByRole("link", { name: "Download prices.csv" });
  expect((await downloadFrom(page, versions.first())).toString()).toBe("item,net\ntea,4\n");
  expect((await downloadFrom(page, versions.last())).toString()).toBe("item,net,gross\ntea,4,8\n");

  const dialog = page.getByRole("dialog");
  const previews = {
    "prices.csv": dialog.getByRole("cell", { name: "gross" }),
    "prices.pdf": dialog.getByRole("img", { name: "Page 1" }),
    "logo.svg": dialog.locator('img[src^="data:image/svg"]'),
  };
  for (const [path, shown] of Object.entries(previews)) {
    await button(run, `Preview ${path}`).last().click();
    await expect(shown).toBeVisible();
    await page.keyboard.press("Escape");
  }
  await expect(page.getByText("The working files expire in 2 hours")).toBeVisible();
  await button(page, "Files").click();
  await expect(page.getByRole("complementary", { name: "Files" })).toContainText(/prices\.pdf.*these files expire on/);
  await expectAccessible(page);

  await button(run, "Make a skill").click();
  await dialog.getByLabel("Name").fill("gross-prices");
  await button(dialog, "Save").click();
  await page.getByRole("link", { name: "Skills" }).click();
  await button(page, /^gross-prices/).click();
  await expect(dialog).toContainText("prices.net * 2");
});
