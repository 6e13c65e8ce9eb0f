import type { APIRequestContext } from "@playwright/test";
import { sql } from "./harness/model";
import { button, expect, expectAccessible, test } from "./harness/test";

async function rpc(from: APIRequestContext, key: string, method: string, params: object) {
  const headers = { Authorization: `Bearer ${key}`, Accept: "application/json, text/event-stream" };
  const reply = await from.post("/mcp", { headers, data: { jsonrpc: "2.0", id: 1, method, params } });
  return JSON.parse((await reply.text()).split("\ndata: ").at(-1) ?? "").result;
}

const towns = {
  name: "run_plan",
  arguments: {
    source: "demo",
    question: "Which town leads?",
    plan: {
      steps: [sql("s", "Towns", "SELECT * FROM (VALUES ('<b>Linz</b>', 7), ('Graz', 3)) t(town, n)")],
      answer: "{{s.town}} leads, of 4242.",
      chart: { mark: "bar", x: "town", y: "n" },
    },
  },
};

test("a member makes a key for an agent, opens the link of its run, and revokes the key", async ({
  page,
  operator,
}) => {
  const data = { email: "agent-owner@example.com", password: "correct horse battery" };
  await operator.post("/v1/members", { data: { ...data, role: "analyst" } });
  await page.request.post("/v1/session", { data, headers: { "X-Requested-With": "quern" }, failOnStatusCode: true });
  await page.goto("/agents");
  await button(page, "Make a personal key").click();
  await page.getByRole("textbox", { name: "Name" }).fill("Laptop");
  await button(page, "Make").click();
  const key = await page.getByRole("textbox", { name: "Personal key" }).inputValue();
  await expect(page.getByRole("dialog")).toContainText(`Bearer ${key}`);

  const { structuredContent } = await rpc(page.request, key, "tools/call", towns);
  await page.goto(structuredContent.link);
  await expect(page.getByRole("article", { name: "Which town leads?" })).toContainText("<b>Linz</b> leads");
  await expect(page.locator("figure svg")).toBeVisible();

  await page.goto("/agents");
  await expectAccessible(page);
  await button(page, /^Revoke/).click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect(page.getByText("No personal keys yet.")).toBeVisible();
});

test("the MCP App draws a chart in a frame that can load and evaluate nothing", async ({ page, operator, quern }) => {
  const { contents } = await rpc(operator, quern.adminKey, "resources/read", { uri: "ui://quern/chart" });
  const result = await rpc(operator, quern.adminKey, "tools/call", towns);
  const policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
  await page.setContent(`<meta http-equiv="Content-Security-Policy" content="${policy}">
    <iframe sandbox="allow-scripts" width="700"></iframe><output></output>`);
  await page.evaluate(
    ([html, params]) => {
      const frame = document.querySelector("iframe") as HTMLIFrameElement;
      const send = (message: object) => frame.contentWindow?.postMessage({ jsonrpc: "2.0", ...message }, "*");
      addEventListener("message", ({ data }) => {
        if (data.method === "ui/initialize") send({ id: data.id, result: { hostContext: { theme: "light" } } });
        if (data.method === "ui/notifications/initialized") send({ method: "ui/notifications/tool-result", params });
        if (data.method === "ui/notifications/size-changed") frame.height = Math.max(data.params.height, 10).toString();
        if (data.method === "ui/open-link") document.querySelector("output")?.append(data.params.url);
      });
      frame.srcdoc = html;
    },
    [contents[0].text, result],
  );
  const app = page.frameLocator("iframe");
  await expect(app.locator("svg")).toContainText("<b>Linz</b>");
  await expect(app.getByText("4242, which is in no result")).toBeVisible();
  await app.locator(".mark-rect.role-mark path").first().hover();
  await expect(app.getByRole("tooltip")).toContainText("7");
  await app.getByRole("button", { name: "Open in Quern" }).click();
  await expect(page.locator("output")).toHaveText(result.structuredContent.link);
});
