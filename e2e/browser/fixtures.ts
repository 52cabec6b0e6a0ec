import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { removeStartedContainers, sharedEngine, type LabEngine } from "../lab/engines";
import { whyNoLab } from "../lab/needs";
import { ADMIN_TOKEN, startServer, type LabServer } from "../lab/server";

export { expect };

/** `ok` is the default. The broken ones exist only where a test does not lack "lab". */
const KINDS = ["ok", "no-cpu", "no-memory-pids", "rootless"] as const;
type Engines = Record<(typeof KINDS)[number], LabEngine>;

/** Opens the sign-in link in another tab, so that `page` stays where it is. */
export async function signIn(page: Page, { url }: LabServer, token = ADMIN_TOKEN): Promise<void> {
  const tab = await page.context().newPage();
  await tab.goto(`${url}/?token=${token}`, { waitUntil: "domcontentloaded" });
  await tab.close();
}

/** One server for all of the files, and a page that is signed in to it. */
export const test = base.extend<object, { engines: Engines; server: LabServer }>({
  engines: [
    async ({}, provide) => {
      const kinds = whyNoLab() ? KINDS.slice(0, 1) : KINDS;
      const started = await Promise.all(kinds.map(async (kind) => [kind, await sharedEngine(kind)]));
      await provide(Object.fromEntries(started) as Engines);
    },
    { scope: "worker", timeout: 300_000 },
  ],
  server: [
    async ({ engines }, provide) => {
      const server = await startServer({ engines });
      await provide(server);
      await server.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],
  baseURL: ({ server }, provide) => provide(server.url),
  page: async ({ page, server }, provide) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(`Uncaught: ${error.message}`));
    page.on("request", (request) => {
      if (/^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url())) faults.push(`Left the machine: ${request.url()}`);
    });
    await signIn(page, server);
    await provide(page);
    await removeStartedContainers();
    for (const { name, caller } of await server.client.listRepls()) await server.client.deleteRepl(name, { caller });
    expect(faults).toEqual([]);
  },
});

export function sandboxRow(page: Page, name: string): Locator {
  return page
    .getByRole("table", { name: "Sandboxes" })
    .getByRole("rowgroup")
    .getByRole("row")
    .filter({ hasText: name });
}

export function verdictRow(page: Page, title: string): Locator {
  return page.getByRole("row").filter({ has: page.getByRole("button", { name: title, exact: true }) });
}

/** What a gauge shows, as a number: percent, bytes or a count. NaN while it shows none. */
export async function gaugeValue(row: Locator, title: string): Promise<number> {
  return parseFloat((await row.getByRole("group", { name: title }).locator("data").getAttribute("value")) ?? "");
}
