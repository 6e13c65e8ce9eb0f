import { expect, test } from "@playwright/test";
import { startKeycloak } from "./harness/keycloak";
import { freePort, type Quern, startQuernWith } from "./harness/server";
import { button } from "./harness/test";

const password = "correct horse battery";

function user(username: string, emailVerified: boolean) {
  const credentials = [{ type: "password", value: password }];
  const names = { username, firstName: username, lastName: "Example", email: `${username}@example.com` };
  return { ...names, emailVerified, enabled: true, credentials, groups: ["/analysts"] };
}

/** The realm that docs/sign-on.md describes, with an agent whose tokens are for Quern and one whose tokens are not. */
function realmFor(quernUrl: string) {
  const inTokens = { "id.token.claim": "true", "access.token.claim": "true" };
  const groups = {
    name: "groups",
    protocol: "openid-connect",
    protocolMapper: "oidc-group-membership-mapper",
    config: { ...inTokens, "claim.name": "groups", "full.path": "false" },
  };
  const audience = {
    name: "audience",
    protocol: "openid-connect",
    protocolMapper: "oidc-audience-mapper",
    config: { "access.token.claim": "true", "included.custom.audience": `${quernUrl}/mcp` },
  };
  const agent = { publicClient: true, directAccessGrantsEnabled: true };
  return {
    realm: "staff",
    enabled: true,
    groups: [{ name: "analysts" }],
    users: [user("ana", true), user("ben", false)],
    clients: [
      {
        clientId: "quern",
        secret: "secret",
        redirectUris: [`${quernUrl}/login/callback`],
        attributes: { "pkce.code.challenge.method": "S256" },
        protocolMappers: [groups],
      },
      { clientId: "agent", ...agent, protocolMappers: [groups, audience] },
      { clientId: "payroll", ...agent, protocolMappers: [groups] },
    ],
  };
}

let quern: Quern;
let issuer: string;
let stopKeycloak: (() => Promise<void>) | undefined;

test.beforeAll(async () => {
  test.setTimeout(900_000);
  const port = await freePort();
  issuer = `http://localhost:${port}/realms/staff`;
  quern = await startQuernWith({
    QUERN_OIDC_ISSUER: issuer,
    QUERN_OIDC_CLIENT_ID: "quern",
    QUERN_OIDC_CLIENT_SECRET: "secret",
  });
  await quern.put("/v1/admin/sign-on", {
    passwords: false,
    rules: [{ group: "analysts", tenant: "default", role: "analyst" }],
  });
  stopKeycloak = await startKeycloak(port, realmFor(quern.url));
});

test.afterAll(async () => {
  await stopKeycloak?.();
  await quern.stop();
});

test("Keycloak signs in a member of a group, but not with an unverified email", async ({ page }) => {
  async function signOn(username: string) {
    await page.context().clearCookies();
    await page.goto(`${quern.url}/login`);
    await button(page, "Continue with single sign-on").click();
    await page.locator("#username").fill(username);
    await page.locator("#password").fill(password);
    await page.locator("#kc-login").click();
  }
  test.setTimeout(300_000);
  await signOn("ben");
  await expect(page.getByRole("alert")).toContainText("has not verified the email ben@example.com");
  await signOn("ana");
  await expect(page.getByText("analyst · default")).toBeVisible();
});

test("an agent finds Keycloak from /mcp, and only a token for Quern's audience works", async ({ request }) => {
  const listTools = (token: string) =>
    request.post(`${quern.url}/mcp`, {
      headers: { Authorization: `Bearer ${token}`, Accept: "application/json, text/event-stream" },
      data: { jsonrpc: "2.0", id: 1, method: "tools/list" },
    });
  const challenge = (await listTools("none")).headers()["www-authenticate"];
  const metadata = await (await request.get(challenge?.match(/resource_metadata="(.*)"/)?.[1] ?? "")).json();
  expect(metadata.authorization_servers).toEqual([issuer]);
  async function tokenOf(client_id: string) {
    const scope = metadata.scopes_supported.join(" ");
    const form = { client_id, grant_type: "password", username: "ana", password, scope };
    return (await (await request.post(`${issuer}/protocol/openid-connect/token`, { form })).json()).access_token;
  }
  expect(await (await listTools(await tokenOf("agent"))).text()).toContain("run_plan");
  expect(await (await listTools(await tokenOf("payroll"))).text()).toContain("another audience");
});
