import { defineConfig } from "@playwright/test";
import { findPrograms } from "./lib/images/find-programs";

export default defineConfig({
  testDir: "e2e/browser",
  globalSetup: "./e2e/lab/global-setup.ts",
  // Tests measure CPU shares, which another worker's load would disturb.
  workers: 1,
  retries: 0,
  forbidOnly: !!process.env.CI,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1280, height: 900 },
    // Off UTC by a fraction of an hour, so that a mistake about zones shows.
    timezoneId: "Asia/Kathmandu",
    permissions: ["clipboard-read", "clipboard-write"],
    actionTimeout: 30_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.CHROMIUM_PATH ?? findPrograms("chromium")[0],
    },
  },
});
