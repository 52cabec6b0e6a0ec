import { metric } from "../lab/inspect-server";
import { startServer, type LabServer } from "../lab/server";
import { expect, sandboxRow, signIn, test } from "./fixtures";

// The shared server has no warm pool. This one has the default, and one slot, so that a queue is easy to make.
let server: LabServer;
test.beforeAll(async ({ engines: { ok } }) => {
  server = await startServer({ engines: { ok }, config: "concurrency: 1", warm: true });
});
test.afterAll(() => server.stop());
test.beforeEach(({ page }) => signIn(page, server));

test("a warm sandbox is counted, but is no row, and a hidden tab lets go of its stream", async ({ page }) => {
  await server.client.run({ command: ["true"] });
  await page.goto(server.url);
  await expect(page.getByText(/1 warm/)).toBeVisible();
  await expect(sandboxRow(page, "")).toHaveCount(0);

  // A headless browser never hides a tab, so the page is told what a browser would tell it.
  const setHidden = (hidden: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  await expect.poll(() => metric(server, "limitproof_viewers")).toBe(1);
  await setHidden(true);
  await expect.poll(() => metric(server, "limitproof_viewers")).toBe(0);
  const { id } = await server.client.run({ command: ["sleep", "25"], wait: false });
  await setHidden(false);
  await expect(sandboxRow(page, "run by admin")).toHaveCount(1);
  await server.client.killExecution(id);
});

test("Show older adds the next page of history, and goes when there is none", async ({ page }) => {
  const ids: string[] = [];
  for (let count = 0; count < 53; count++) {
    ids.push((await server.client.run({ command: ["sleep", "25"], labels: { paged: `${count}` }, wait: false })).id);
  }
  for (const id of ids.toReversed()) await server.client.killExecution(id);

  await page.goto(`${server.url}/history?label=paged`);
  const table = page.getByRole("table", { name: "Executions" });
  await expect(table).toHaveAttribute("aria-rowcount", "51");
  await page.getByRole("button", { name: "Show older" }).click();
  await expect(table).toHaveAttribute("aria-rowcount", "54");
  await expect(table.locator('[aria-rowindex="52"]')).toContainText("paged=2");
  await expect(page.getByRole("button", { name: "Show older" })).toHaveCount(0);
});
