import { sql } from "./harness/model";
import { monthly } from "./harness/plans";
import { ask, button, expect, expectAccessible, test } from "./harness/test";

const kpi = sql(
  "kpi",
  "Two months",
  "SELECT 120 AS now, 100 AS before, 20 AS delta, '# *a*' AS name, 1 / 3.0 AS share",
);

const report = {
  steps: [kpi, monthly],
  answer: "Revenue {{if kpi.delta > 0}}rose{{else}}fell{{end}} to {{kpi.now}}.",
  show: [
    { kind: "tiles", step: "kpi", tiles: [{ label: "Revenue", value: "now", before: "before", format: "$,.0f" }] },
    { kind: "text", text: "## Leaders\n- {{kpi.name}} is **first**, see [this](/admin)\n- price*units*rate" },
    { kind: "chart", step: "monthly", mark: "line", x: "month", y: "revenue" },
    { kind: "table", step: "kpi", formats: { share: ".1%" } },
  ],
};

test("a report shows its blocks, a claim leads to its cell, and a changed chart is kept", async ({ page, model }) => {
  model.willReply(report);
  const run = await ask(page, "Write me a report");
  await expect(run.locator(".kpi")).toHaveText(/Revenue\$120 \+20\.0%from \$100/);
  await expect(run.getByRole("heading")).toHaveText(["Write me a report", "Leaders"]);
  await expect(run.locator(".prose li")).toHaveText(["# *a* is first, see [this](/admin)", "price*units*rate"]);
  await expect(run.getByRole("cell", { name: "33.3%" })).toBeVisible();
  await button(run, "Every digit").click();
  await expect(run.getByRole("cell", { name: /^0\.3{10}/ })).toBeVisible();

  await button(run, "rose").press("Enter");
  const why = run.getByRole("region", { name: "Why it says this" });
  await expect(why).toContainText("kpi.delta > 0");
  await button(why, "20").click();
  await expect(why.locator("td[aria-current]")).toHaveText("20");

  await run.getByRole("combobox", { name: "Chart type" }).selectOption("bar");
  await button(run, "Adjust").click();
  await expectAccessible(page);
  const kept = page.waitForResponse((reply) => Boolean(reply.request().postData()?.includes("Takings")));
  await run.getByRole("textbox", { name: "Title" }).fill("Takings");
  await page.keyboard.press("Enter");
  await kept;
  await page.reload();
  await expect(run.locator("figure.chart")).toContainText("Takings");

  await button(run, "Save").click();
  await button(page.getByRole("dialog"), "Save").click();
  await button(page, "Ask about it").waitFor();
  await expect(page.locator(".mark-rect.role-mark path")).toHaveCount(24);
  await page.getByRole("combobox", { name: "Chart type" }).selectOption("area");
  await button(page, "Save the chart").click();
  await expect(page.getByText("The chart is saved")).toBeVisible();
  await page.reload();
  await expect(page.getByRole("combobox", { name: "Chart type" })).toHaveValue("area");
});

test("an invented number is marked where it stands", async ({ page, model }) => {
  const answer = "It is {{kpi.now}}, and should be 4,321.";
  model.willReply({ steps: [kpi], answer }, { steps: [], answer });
  const run = await ask(page, "What should it be?");
  await expect(run.locator("mark.invented")).toHaveText("4,321");
});

test("words that were written for other results are flagged, and their owner has them reworded", async ({
  page,
  model,
}) => {
  const drawn = sql("drawn", "Differs each time", "SELECT random() + 1 AS n");
  model.willReply({ steps: [drawn] }, { steps: [], answer: "It is a low {{drawn.n|.9f}}." });
  const run = await ask(page, "Is the draw low?");
  await button(run, "Save").click();
  await button(page.getByRole("dialog"), "Save").click();
  await expect(page.getByText("Stale wording")).toBeVisible();

  model.willReply({ steps: [], answer: "It is {{if drawn.n > 0}}positive{{else}}not positive{{end}}." });
  await button(page, "Reword with conditions").click();
  await expect(page.getByRole("dialog")).toContainText("It is positive.");
  await button(page, "Keep these words").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(button(page, "positive")).toBeVisible();
  await expect(page.getByText("Stale wording")).toHaveCount(0);
});
