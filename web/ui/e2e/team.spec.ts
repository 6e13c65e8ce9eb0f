import type { Page } from "@playwright/test";
import { python } from "./harness/model";
import { count } from "./harness/plans";
import { ask, button, expect, expectAccessible, signInAs, test } from "./harness/test";

async function signIn(page: Page, email: string, password: string) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

test("the printed link signs in, and leaves no token in the address", async ({ page, quern }) => {
  await page.context().clearCookies();
  await page.goto(quern.output().match(/\/login#token=\S+/)?.[0] ?? "/no-link-was-printed");
  await expect(page.getByRole("heading", { name: "What would you like to know?" })).toBeVisible();
  expect(page.url()).toBe(`${quern.url}/`);
  await page.goto("/login#token=expired");
  await expect(page).toHaveURL("/");
});

test("an admin raises a limit, and a step that failed on it succeeds", async ({ page, model, operator }) => {
  await operator.put("/v1/admin/plans/default", { data: { output_mb: 1, repair_budget: 0 } });
  const plan = {
    steps: [python("loud", "Print a lot", "print('x' * 2_000_000)\n6 * 7")],
    answer: "It is {{loud.value}}.",
  };
  model.willReply(plan, plan);
  const run = await ask(page, "Print two megabytes");
  await button(run, /Print a lot.*Failed/).click();
  await expect(run.getByRole("alert").first()).toContainText("OUTPUT_LIMIT");
  await button(run, "Continue").waitFor();
  const conversation = page.url();

  await page.goto("/admin/plans");
  const limit = page.getByRole("listitem").filter({ has: page.getByLabel(/^Output/) });
  await expect(limit).toContainText("Hit 1 time");
  await limit.getByRole("spinbutton").fill("9999");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText(/^Output .*512/);
  await limit.getByRole("spinbutton").fill("10");
  await page.getByLabel("Repair budget").fill("3");
  await expectAccessible(page);
  await button(page, "Save").click();
  await expect(page.getByText("It applies to the next run")).toBeVisible();

  await page.goto(conversation);
  await button(page, "Continue").click();
  await expect(page.getByRole("article").last()).toContainText("It is 42.");
  await page.goto("/admin");
  await expect(page.getByRole("group", { name: "Failures by class" })).toContainText("OUTPUT_LIMIT");
  await expectAccessible(page);
});

test("a new member signs in, and reads a conversation only once it is shared", async ({
  page,
  model,
  browser,
  quern,
}) => {
  const [email, password] = ["vera@example.com", "a long enough password"];
  await page.goto("/admin/members");
  await button(page, "Add a member").click();
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByLabel("Role", { exact: true }).selectOption("viewer");
  await button(page, "Add").click();
  await expect(page.getByRole("row", { name: email })).toContainText("viewer");
  model.willReply(count(12));
  await page.goto("/");
  await button(await ask(page, "How many are private?"), "12").waitFor();

  const vera = await browser.newPage({ baseURL: quern.url, storageState: { cookies: [], origins: [] } });
  await vera.goto(page.url());
  await signIn(vera, email, "not the password");
  await expect(vera.getByRole("alert")).toBeVisible();
  await expectAccessible(vera);
  await signIn(vera, email, password);
  await expect(vera.getByText("There is no such conversation")).toBeVisible();

  await button(page, "Conversation actions").click();
  await page.getByRole("menuitem", { name: "Share" }).click();
  await page.getByRole("switch").click();
  await expect(page.getByLabel("Link")).toHaveValue(page.url());
  await vera.reload();
  await expect(vera.getByRole("article")).toContainText("There are 12.");
  await expect(button(vera, "Ask").or(vera.getByRole("link", { name: "Admin" }))).toHaveCount(0);
  await vera.close();
});

test("a key is shown once, works, and stops working when revoked", async ({ page, quern }) => {
  await page.goto("/admin/keys");
  await button(page, "Make a key").click();
  await page.getByLabel("Name").fill("Dashboard");
  await button(page, "Make").click();
  const headers = { Authorization: `Bearer ${await page.getByRole("textbox", { name: "API key" }).inputValue()}` };
  const status = async () => (await fetch(`${quern.url}/v1/session`, { headers })).status;
  expect(await status()).toBe(200);
  await page.keyboard.press("Escape");
  await button(page, "Revoke Dashboard").click();
  await button(page, "Revoke").click();
  await expect(page.getByRole("row", { name: "Dashboard" })).toContainText("Revoked");
  expect(await status()).toBe(401);
  await page.getByRole("link", { name: "Audit log" }).click();
  await expect(page.getByRole("cell", { name: "Revoke key" })).toBeVisible();
});

test("an answer is saved as an analysis, given a parameter, and rerun with no model", async ({
  page,
  model,
  operator,
}) => {
  model.willReply(count(9));
  await button(await ask(page, "How many to save?"), "Save").click();
  await button(page.getByRole("dialog"), "Save").click();
  await expect(page).toHaveURL(/\/analyses\/how-many-to-save$/);

  await button(page, "Edit").click();
  await page.getByLabel("Code of counted").fill("SELECT :base * 2 AS n");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText(":base");
  await button(page, "Add a parameter").click();
  await page.getByLabel("Name of parameter 1").fill("base");
  await page.getByLabel("Type of parameter 1").selectOption("integer");
  await page.getByLabel("Default of parameter 1").fill("10");
  await button(page, "Save").click();
  await expect(page.getByRole("article")).toContainText("There are 20.");
  await page.getByLabel("base").fill("50");
  await button(page, "Run").click();
  await expect(page.getByRole("article")).toContainText("There are 100.");
  const csv = await operator.get(await page.getByLabel("Address").inputValue());
  expect((await csv.text()).trim().split(/\s+/)).toEqual(["n", "100"]);
  expect(model.prompts).toHaveLength(1);
  await expectAccessible(page);

  const address = "/v1/analyses/how-many-to-save";
  await button(page, "Edit").click();
  await page.getByLabel("Default of parameter 1").fill("");
  const { plan, source, parameters } = await (await operator.get(address)).json();
  await operator.put(address, { data: { title: "A colleague's", plan, source, parameters } });
  await button(page, "Save").click();
  await button(page.getByRole("alert"), "Save over it").click();
  await expect(page.getByText("Give each parameter a value")).toBeVisible();
  expect((await operator.get(`${address}/result`, { failOnStatusCode: false })).status()).toBe(422);
});

test("a viewer's key is made narrow, and an older one is narrowed in a click", async ({ page, operator }) => {
  await operator.post("/v1/keys", { data: { name: "Old report", role: "viewer" } });
  await page.goto("/admin/keys");
  await button(page, "Make a key").click();
  await page.getByLabel("Name").fill("New report");
  await page.getByLabel("Role", { exact: true }).selectOption("viewer");
  await button(page, "Make").click();
  await button(page.getByRole("dialog", { name: "Your new key" }), "Close").click();
  await button(page, "Narrow Old report").click();
  await expect(page.getByRole("row", { name: /report/ })).toContainText(["Saved and shared", "Saved and shared"]);
});

test("Sign out clears the screen after the session has ended", async ({ page, operator }) => {
  await signInAs(page, operator, "viewer");
  await page.goto("/analyses");
  await page.getByRole("searchbox", { name: "Search analyses" }).waitFor();
  await page.context().clearCookies();
  await button(page, "Account and theme").click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page).toHaveURL("/login");
});

test("the API page shows every operation with no sign-in, and its sample run works as it stands", async ({
  page,
  operator,
}) => {
  const cookies = await page.context().cookies();
  await page.context().clearCookies();
  await page.setViewportSize({ width: 1280, height: 12_000 }); // The viewer draws only what is in view.
  await page.goto("/docs");
  const document = await (await operator.get("/openapi.json")).text();
  await expect(page.locator(".opblock")).toHaveCount(document.split('"operationId"').length - 1);
  await page.setViewportSize({ width: 1280, height: 860 });

  await page.context().addCookies(cookies);
  const operation = page.locator("#operations-Runs-createRun");
  await operation.getByText("Ask a question").click();
  await button(operation, "Try it out").click();
  await button(operation, "Execute").click();
  await expect(operation.locator(".live-responses-table tbody .response-col_status")).toHaveText(/^20[02]/);
  await expect(operation.locator(".curl")).toContainText("/v1/runs");
});

test("a skill is edited, and a name that an analyst may not take is refused", async ({ page, operator }) => {
  await signInAs(page, operator, "analyst");
  await page.goto("/skills");
  await expect(button(page, /^xlsx/)).toContainText("Not in use");
  await button(page, "New skill").click();
  await page.getByLabel("Name").fill("xlsx");
  await expect(button(page, "Replace")).toBeDisabled();
  await page.getByLabel("Name").fill("churn");
  await page.getByLabel("When should").fill("For churn");
  await page.getByLabel("Content of file 1").fill("Count 90 days.");
  await button(page, "Save").click();
  await expect(button(page, /^churn/)).not.toContainText("Not in use");
  await button(page, /^churn/).click();
  await button(page, "Edit").click();
  await page.getByLabel("Content of file 1").fill("Count 60 days.");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog", { name: "churn", exact: true })).toContainText("Count 60 days.");
  await button(page, "Delete").click();
  await expect(
    page.getByText("No saved analysis, report, verified question or conversation rests on it."),
  ).toBeVisible();
  await button(page.getByRole("dialog", { name: "Delete churn?" }), "Delete").click();
  await expect(button(page, /^churn/)).toHaveCount(0);
});

test("the operator gives a tenant an admin, and an admin withdraws a removed member's conversation", async ({
  page,
  operator,
  playwright,
  quern,
}) => {
  const member = { email: "omar@example.com", password: "a long enough password", role: "analyst" };
  const { id } = await (await operator.post("/v1/members", { data: member })).json();
  const omar = await playwright.request.newContext({
    baseURL: quern.url,
    extraHTTPHeaders: { "X-Requested-With": "quern" },
    failOnStatusCode: true,
  });
  await omar.post("/v1/session", { data: { email: member.email, password: member.password } });
  const left = await (await omar.post("/v1/conversations", { data: { title: "Left behind" } })).json();
  await omar.patch(`/v1/conversations/${left.id}`, { data: { shared: true } });
  await operator.delete(`/v1/members/${id}`);
  await page.goto(`/c/${left.id}`);
  await button(page, "Conversation actions").click();
  await page.getByRole("menuitem", { name: "Stop sharing" }).click();
  await button(page, "Stop sharing").click();
  await expect(page).toHaveURL("/");
  await expect(page.getByRole("link", { name: "Left behind" })).toHaveCount(0);

  await operator.put("/v1/admin/tenants/north", { data: {} });
  await operator.post("/v1/admin/tenants/north/members", { data: member });
  await page.goto("/admin/tenants");
  await button(page, "Members of north").click();
  await button(page, `Edit ${member.email}`).click();
  await page.getByLabel("Role", { exact: true }).selectOption("admin");
  await button(page, "Save").click();
  await expect(page.getByRole("group", { name: "Members" })).toContainText(/omar@example\.com\s*admin/);
});
