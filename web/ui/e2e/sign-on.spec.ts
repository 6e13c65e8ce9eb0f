import { type Page, test } from "@playwright/test";
import { MockProvider } from "./harness/provider";
import { type Quern, startQuernWith } from "./harness/server";
import { button, expect, expectAccessible } from "./harness/test";

// These tests have a server of their own, as they turn passwords off.
const provider = new MockProvider();
let quern: Quern;

test.beforeAll(async () => {
  test.setTimeout(600_000);
  await provider.start();
  quern = await startQuernWith({
    QUERN_OIDC_ISSUER: provider.issuer,
    QUERN_OIDC_CLIENT_ID: "quern",
    QUERN_OIDC_CLIENT_SECRET: "secret",
  });
  await quern.put("/v1/admin/tenants/north", {});
  await quern.put("/v1/admin/sign-on", {
    passwords: true,
    rules: [{ group: "staff", tenant: "default", role: "analyst" }],
  });
});

test.afterAll(async () => {
  provider.stop();
  await quern.stop();
});

const ana = { sub: "1", email: "ana@example.com", email_verified: true, groups: ["staff"] };

async function signOn(page: Page, claims: Record<string, unknown>, choice = "Allow") {
  provider.claims = claims;
  await button(page, "Continue with single sign-on").click();
  await page.getByRole("link", { name: choice }).click();
}

async function chooseFromAccount(page: Page, item: string) {
  await button(page, "Account and theme").click();
  await page.getByText(item, { exact: true }).click();
}

test("a wrong audience, an unverified email and a replayed code are refused", async ({ page }) => {
  await page.goto(`${quern.url}/reports`);
  await signOn(page, { ...ana, aud: "payroll" });
  await expect(page.getByRole("alert")).toContainText("another audience");
  await signOn(page, { ...ana, email_verified: false });
  await expect(page.getByRole("alert")).toContainText("has not verified the email ana@example.com");
  await expectAccessible(page);
  await signOn(page, ana, "Deny");
  await expect(page.getByRole("alert")).toContainText("access_denied");

  await signOn(page, ana);
  await expect(page.getByText("analyst · default")).toBeVisible();
  await expect(page).toHaveURL(`${quern.url}/reports`);
  await chooseFromAccount(page, "Sign out");
  await page.waitForURL(`${quern.url}/login`);
  await page.goto(provider.lastReturn);
  await expect(page.getByRole("alert")).toContainText("has been used");
  expect((await page.request.get(`${quern.url}/v1/session`)).status()).toBe(401);
});

test("the operator maps a group and turns passwords off, and a member switches tenants", async ({ page }) => {
  async function signInAsOperator() {
    await button(page, "Use an API key instead").click();
    await page.getByLabel("API key").fill(quern.adminKey);
    await button(page, "Sign in").click();
  }
  await page.goto(`${quern.url}/admin/sign-on`);
  await signInAsOperator();
  await expect(page.getByText(`${provider.issuer} answers`)).toBeVisible();
  await button(page, "Add a rule").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Group").fill("leads");
  await dialog.getByLabel("Tenant").selectOption("north");
  await dialog.getByLabel("Role", { exact: true }).selectOption("admin");
  await button(dialog, "Save").click();
  await expect(page.getByRole("row", { name: "leads north admin" })).toBeVisible();
  await page.getByRole("switch").click();
  await expect(page.getByRole("switch")).not.toBeChecked();
  await expectAccessible(page);
  await chooseFromAccount(page, "Sign out");

  await expect(button(page, "Continue with single sign-on")).toBeVisible();
  await expect(page.getByLabel("Password")).toHaveCount(0);
  await signOn(page, { ...ana, groups: ["staff", "leads"] });
  await expect(page.getByText("analyst · default")).toBeVisible();
  await chooseFromAccount(page, "Switch to north");
  await expect(page.getByText("admin · north")).toBeVisible();
  await page.goto(`${quern.url}/admin/members`);
  await expect(page.getByRole("row", { name: "ana@example.com" })).toContainText("By groups");
  await chooseFromAccount(page, "Sign out");
  await page.waitForURL(`${quern.url}/login`);

  provider.stop();
  await page.goto(`${quern.url}/admin/sign-on`);
  await signInAsOperator();
  await expect(page.getByRole("alert")).toContainText("cannot be used");
});
