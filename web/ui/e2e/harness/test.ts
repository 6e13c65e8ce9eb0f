import { readFile } from "node:fs/promises";
import AxeBuilder from "@axe-core/playwright";
import { type APIRequestContext, test as base, expect, type Locator, type Page, request } from "@playwright/test";
import { ScriptedModel } from "./model";
import { type Quern, startQuern } from "./server";

interface Shared {
  model: ScriptedModel;
  quern: Quern;
  /** The REST API, called with the operator's key. */
  operator: APIRequestContext;
}

export const test = base.extend<{ policyWatch: undefined }, Shared>({
  model: [new ScriptedModel(), { scope: "worker" }],
  quern: [
    async ({ model }, use) => {
      const quern = await startQuern(await model.start());
      await use(quern);
      model.stop();
      await quern.stop();
    },
    // A first start installs the runtime.
    { scope: "worker", timeout: 600_000 },
  ],
  operator: [
    async ({ quern }, use) => {
      const headers = { Authorization: `Bearer ${quern.adminKey}`, "X-Requested-With": "quern" };
      const operator = await request.newContext({
        baseURL: quern.url,
        extraHTTPHeaders: headers,
        failOnStatusCode: true,
      });
      await operator.post("/v1/session", { data: { key: quern.adminKey } });
      await use(operator);
    },
    { scope: "worker" },
  ],
  baseURL: ({ quern }, use) => use(quern.url),
  storageState: async ({ operator }, use) => use(await operator.storageState()),
  // Every test fails on an uncaught error, a breach of the content security policy or a request to another host.
  policyWatch: [
    async ({ page, quern }, use) => {
      const faults: string[] = [];
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
      page.on(
        "request",
        (sent) => /^http/.test(sent.url()) && !sent.url().startsWith(quern.url) && faults.push(sent.url()),
      );
      await use(undefined);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

export { expect };

export function button(scope: Page | Locator, name: string | RegExp) {
  return scope.getByRole("button", { name, exact: true });
}

/** Asks in the question box, and returns the run that appears. */
export async function ask(page: Page, question: string) {
  if (page.url() === "about:blank") await page.goto("/");
  await page.getByRole("combobox", { name: "Source" }).waitFor();
  await page.getByRole("textbox", { name: "Question", exact: true }).fill(question);
  await button(page, "Ask").click();
  return page.getByRole("article", { name: question }).first();
}

/** Runs one step through "Write a step", and returns the run that appears. */
export async function runOwn(page: Page, language: "SQL" | "Python", code: string) {
  await button(page, "Write SQL or Python").click();
  const dialog = page.getByRole("dialog");
  await button(dialog, language).click();
  await dialog.getByRole("textbox", { name: `${language} code` }).fill(code);
  await button(dialog, "Run").click();
  await expect(dialog).toHaveCount(0);
  return page.getByRole("article").last();
}

/** Signs this page in with a new key of the role. */
export async function signInAs(page: Page, operator: APIRequestContext, role: string) {
  const { key } = await (await operator.post("/v1/keys", { data: { role } })).json();
  const headers = { "X-Requested-With": "quern" };
  await page.request.post("/v1/session", { data: { key }, headers, failOnStatusCode: true });
}

export function csvFile(name: string, text: string) {
  return { name, mimeType: "text/csv", buffer: Buffer.from(text) };
}

export async function downloadFrom(page: Page, control: Locator) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFile(await download.path());
}

/** Fails on any serious fault that axe finds in the page as it stands. The dark theme can differ only in contrast. */
export async function expectAccessible(page: Page) {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  const light = await new AxeBuilder({ page })
    .setLegacyMode()
    .withTags(["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"])
    .analyze();
  await page.emulateMedia({ colorScheme: "dark" });
  const dark = await new AxeBuilder({ page }).setLegacyMode().withRules("color-contrast").analyze();
  await page.emulateMedia({ colorScheme: "light" });
  const serious = [...light.violations, ...dark.violations].filter(
    ({ impact }) => impact === "serious" || impact === "critical",
  );
  expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`))).toEqual([]);
}
