import type { APIRequestContext, Locator, Page } from "@playwright/test";
import { sql } from "./harness/model";
import { expect, test } from "./harness/test";

/** Starts a run in a conversation of its own, waits for its end, and opens it. */
async function open(page: Page, operator: APIRequestContext, route: string, data: object = {}) {
  const conversation = await (await operator.post("/v1/conversations", { data: {} })).json();
  const run = await (
    await operator.post(`${route}?wait=60`, { data: { ...data, conversation: conversation.id } })
  ).json();
  expect(run.status, JSON.stringify(run.error)).toBe("succeeded");
  await page.goto(`/c/${conversation.id}`);
  return page.locator("figure.chart").first();
}

/** The kinds of mark of which at least one covers some pixels. */
function visibleKinds(chart: Locator) {
  return chart.evaluate((figure) =>
    [...figure.querySelectorAll(".role-mark")]
      .filter((group) =>
        [...group.querySelectorAll<SVGGraphicsElement>(":scope > *")].some((shape) => {
          const { width, height } = shape.getBBox();
          const isStroke = group.matches(".mark-line, .mark-rule");
          return getComputedStyle(shape).opacity !== "0" && (isStroke ? width + height : Math.min(width, height)) >= 1;
        }),
      )
      .map((group) => group.classList[0]?.replace("mark-", "")),
  );
}

const kindOfMark: Record<string, string> = { line: "line", area: "area", point: "symbol", pie: "arc", number: "text" };
const backgrounds = { light: "rgb(255, 255, 255)", dark: "rgb(31, 31, 29)" };

async function expectDrawn(page: Page, chart: Locator, mark: string, label: string) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(chart.locator("svg"), label).toHaveCSS("background-color", backgrounds[colorScheme]);
    await expect.poll(() => visibleKinds(chart), `${label}, ${colorScheme}`).toContain(kindOfMark[mark] ?? "rect");
  }
}

test("every ready plan draws its chart in both themes", async ({ page, operator }) => {
  const { items } = await (await operator.get("/v1/analyses")).json();
  const ready = items.filter((analysis: { ready?: boolean }) => analysis.ready);
  expect(ready.length).toBeGreaterThanOrEqual(10);
  for (const { name, plan } of ready) {
    const hint = plan.chart ?? plan.show.find((block: { kind: string }) => block.kind === "chart");
    await expectDrawn(page, await open(page, operator, `/v1/analyses/${name}/runs`), hint.mark, name);
  }
});

const parts = "SELECT 'part ' || n AS part, 100 - n * 10 AS units FROM generate_series(1, 4) n";
const grid =
  "SELECT DATE '2024-01-01' + n / 3 AS day, 'shop ' || n % 3 AS shop, n + 1 AS units FROM generate_series(0, 14) n";
const raw = "SELECT 'team ' || n % 3 AS team, n * n % 101 AS days FROM generate_series(1, 300) n";
const tableOfMark = {
  line: grid,
  area: grid,
  bar: parts,
  point: raw,
  heatmap: grid,
  pie: parts,
  histogram: raw,
  box: raw,
  waterfall: parts,
  funnel: parts,
  number: "SELECT 58.995 AS price",
};

function charted(code: string, mark: string, hint: object = {}) {
  return {
    source: "demo",
    plan: { steps: [sql("df", "A table", code)], chart: { step: "df", mark, ...hint }, answer: "Here." },
  };
}

test("every type of chart draws in both themes", async ({ page, operator }) => {
  for (const [mark, code] of Object.entries(tableOfMark)) {
    await expectDrawn(page, await open(page, operator, "/v1/runs", charted(code, mark)), mark, mark);
  }
});

test("small multiples fill the width of a desktop and of a phone", async ({ page, operator }) => {
  const chart = await open(page, operator, "/v1/runs", charted(raw, "histogram", { x: "days", color: "team" }));
  const panels = chart.locator(".mark-rect.role-mark");
  const spareWidth = () =>
    chart.evaluate((figure) => figure.clientWidth - Number(figure.querySelector("svg")?.getAttribute("width")));
  const panelRows = () => panels.evaluateAll((all) => new Set(all.map((p) => p.getBoundingClientRect().bottom)).size);
  for (const [width, rows] of [
    [1280, 1],
    [390, 3],
  ] as const) {
    await page.setViewportSize({ width, height: 860 });
    await expect.poll(panelRows).toBe(rows);
    await expect.poll(spareWidth).toBeLessThan(48);
    await expect.poll(spareWidth).toBeGreaterThan(0);
  }
});
