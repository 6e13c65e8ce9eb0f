import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = process.env.CHROMIUM ?? names.flatMap((name) => folders.map((dir) => join(dir, name))).find(existsSync);
  if (!found) throw new Error("The browser tests need Chromium: put it on PATH, or name it in CHROMIUM.");
  return found;
}

export default defineConfig({
  testDir: "e2e",
  // `make test-keycloak` installs Keycloak and runs this one.
  testIgnore: process.env.KEYCLOAK_HOME ? [] : "keycloak.spec.ts",
  // One worker, so that all tests share one server.
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  reporter: "list",
  use: {
    viewport: { width: 1280, height: 860 },
    actionTimeout: 30_000,
    // West of UTC, a date that is wrongly read as a moment shows as the day before.
    timezoneId: "America/Los_Angeles",
    // Nothing on a page may follow the browser's own language.
    locale: "fr-FR",
    screenshot: "only-on-failure",
    launchOptions: { executablePath: findChromium(), args: ["--disable-quic"] },
  },
});
