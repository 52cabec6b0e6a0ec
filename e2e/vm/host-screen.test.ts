import { readdirSync } from "node:fs";
import { chromium, expect as expectOnPage } from "@playwright/test";
import { expect, it, onTestFinished } from "vitest";
import { findPrograms } from "../../lib/images/find-programs";
import { packagePath } from "../../lib/util/package-path";
import { ADMIN_TOKEN } from "../lab/server";
import { APP_FOLDER, bootGuest } from "./boot-guest";
import { NO_POOL, startGuestServer } from "./guest-app";
import { UNDO_DELEGATION } from "./host-changes";
import { untilReachable } from "./waits";

const onPage = expectOnPage.configure({ timeout: 300_000 });
const PAGES = [".next/BUILD_ID", ".next/server", ".next/static", "next.config.js"];

it("turns the Host screen green with the fix that is copied from it", async () => {
  const vm = await bootGuest();
  const manifests = readdirSync(packagePath(".next")).filter((name) => name.endsWith(".json"));
  await vm.copy(packagePath(), [...PAGES, ...manifests.map((name) => `.next/${name}`)], APP_FOLDER);
  // An earlier file has mended the guest, and this one leaves it mended again.
  await vm.run(`${UNDO_DELEGATION} && docker context use rootless`);
  const server = await startGuestServer(vm, NO_POOL);
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH ?? findPrograms("chromium")[0] });
  onTestFinished(async () => {
    await browser.close();
    await server.stop();
  });
  await untilReachable(server.client, "rootless");

  const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"] });
  await page.goto(`${server.url}/host?engine=rootless&token=${ADMIN_TOKEN}`, { timeout: 300_000 });
  const fault = page.getByRole("note").filter({ hasText: "This engine cannot enforce CPU limits" });
  await onPage(fault).toBeVisible();
  await fault.getByRole("button", { name: "Copy" }).click();
  const copied = () => page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(copied).toContain("Delegate=");

  await vm.run(`set -e\n${await copied()}`);
  await onPage(page.getByText("This engine can enforce every limit")).toBeVisible();
  await onPage(page.getByText("Lost here")).toHaveCount(0);
  expect(await server.client.run({ code: "print(6*7)", engine: "rootless" })).toMatchObject({ assurance: "held" });
});
