import type { Page } from "@playwright/test";
import { readStory } from "../../lib/proofs/read-story";
import { lacks } from "../lab/engines";
import { favour } from "../lab/favour";
import { runFolder } from "../lab/lab-run";
import { startServer } from "../lab/server";
import { expectAccessible } from "./accessible";
import { expect, signIn, test } from "./fixtures";

const side = (page: Page, name: "A" | "B") => page.getByRole("region", { name: `Side ${name}` });
const figure = async (page: Page, name: "A" | "B") => parseFloat(await side(page, name).locator("data").innerText());
const idOf = (page: Page, name: "a" | "b") => new URL(page.url()).searchParams.get(name)!;

test("one button runs the eight loops without and with the limit, and a host that cannot throttle says why", async ({
  page,
  server,
  engines,
}) => {
  test.skip(lacks("lab"));
  const chart = page.getByRole("region", { name: "CPU chart" });
  await page.goto("/compare");
  const endFavour = await favour(engines.ok);
  await page.getByRole("button", { name: "Eight loops" }).click();

  // The first half is drawn while it runs, and the second waits for it.
  await expect(side(page, "A").getByRole("link")).toHaveText("Running");
  await expect(chart.locator(".recharts-area-curve")).toHaveCount(1);
  await expect(side(page, "B")).toContainText("waiting");

  await expect(side(page, "B")).toContainText("Exited 0", { timeout: 60_000 }).finally(endFavour);
  await expect(side(page, "A").getByRole("heading")).toContainText("No CPU limit");
  await expect(side(page, "B").getByRole("heading")).toContainText("Limited to 0.5 cores");
  await expect(chart).toContainText("B throttled");
  await expect(chart.locator(".recharts-label")).toHaveText("limit 0.5 cores");
  const [control, limited] = await Promise.all([
    server.client.getExecution(idOf(page, "a")),
    server.client.getExecution(idOf(page, "b")),
  ]);
  expect(limited.startedAt! >= control.finishedAt!).toBe(true);
  expect(await figure(page, "A")).toBe(Math.round((100 * control.usage.cpuMs!) / control.usage.wallMs!));
  expect(await figure(page, "A")).toBeGreaterThan(65);
  expect(await figure(page, "B")).toBeLessThan(60);
  await expect(page.getByRole("button", { name: "Run B again" })).toHaveCount(0);

  const runaway = await server.client.startDemo({ demo: "loops", leg: "limited", engine: "no-cpu" });
  await page.goto(`/compare?a=${control.id}&b=${runaway.id}`);
  await expect(side(page, "B").getByRole("heading")).toContainText("0.5 cores asked, not enforced");
  const { hosts } = (await server.client.listEngines()).find(({ name }) => name === "no-cpu")!;
  const { cause, fix } = hosts[0]!.controllers.find(({ name }) => name === "cpu")!;
  await expect(page.getByText(cause!.message)).toBeVisible();
  await expect(page.getByText(fix!.summary)).toBeVisible();
  await expect(side(page, "B").locator("data")).toBeVisible();
  await expect(chart).not.toContainText("throttled");

  await server.client.killExecution(runaway.id);
  await page.getByRole("button", { name: "Run B again, after the fix" }).click();
  await expect.poll(() => idOf(page, "b")).not.toBe(runaway.id);
  expect(idOf(page, "a")).toBe(control.id);
  expect(await server.client.killExecution(idOf(page, "b"))).toMatchObject({ engine: "no-cpu" });
});

test("any two executions compare by their address, and by choosing them", async ({ page, server }) => {
  const code = 'print("<b>before</b>")\nheld = b"x" * (100 << 20)\nprint("survived")';
  const a = await server.client.run({ code });
  const b = await server.client.run({ code, limits: { memory: "48m" } });

  await page.goto(`/compare?a=${a.id}`);
  await page.getByRole("list", { name: "Executions" }).getByRole("link", { name: b.summary }).click();
  await expect(page).toHaveURL(`/compare?a=${a.id}&b=${b.id}`);
  await page.reload();
  await expect(side(page, "A")).toContainText("Limited to 256 MiB");
  await expect(side(page, "B")).toContainText("at its 48 MiB memory limit");
  expect(await figure(page, "A")).toBeGreaterThanOrEqual(100);
  expect(await figure(page, "B")).toBe(48);
  await expect(page.getByRole("table", { name: "Limits that differ" }).getByRole("rowheader")).toHaveText(["Memory"]);
  await expect(page.getByText("<b>before</b>")).toHaveCount(2);
  await expect(page.getByText("survived")).toHaveCount(1);

  await page.goto(`/compare?a=${a.id}&b=gone`);
  await expect(page.getByText("Execution B could not be read")).toBeVisible();
  await expect(page.getByText("Choose the other execution")).toBeVisible();
});

test("Prove this engine shows progress, then each result with both of its executions", async ({ page }) => {
  test.skip(lacks("lab"));
  const row = (title: string) =>
    page.getByRole("listitem").filter({ has: page.getByRole("heading", { name: title, exact: true }) });
  await page.goto("/host?engine=rootless");
  await page.getByRole("button", { name: "Prove this engine" }).click();
  await expect(page.getByRole("status").filter({ hasText: /^\d of 10 done$/ })).toBeVisible();
  await expect(page.getByRole("progressbar", { name: "Proofs done" })).toBeHidden({ timeout: 90_000 });

  await expect(row("Memory")).toContainText(/Does not hold.*Held all 64 MiB.*Held all 64 MiB/);
  await expect(row("Read-only root")).toContainText(/Holds.*Wrote the file.*Read-only file system/);
  await expectAccessible(page);
  await row("Processes").getByRole("link", { name: "Compare" }).click();
  await expect(side(page, "B")).toContainText("24 PIDs asked, not enforced");
});

test("with no engine, Compare shows the recording, marked as one and kept out of history", async ({ page }) => {
  const { before, after } = readStory();
  const server = await startServer({ engines: { absent: { url: `unix://${runFolder()}/absent.sock` } } });
  try {
    await signIn(page, server);
    await page.goto(`${server.url}/compare`);
    await expect(page.getByText("Recorded on another host")).toBeVisible();
    await expect(page.getByRole("group", { name: "Demos" })).toHaveCount(0);
    await expect(side(page, "A")).toContainText("0.5 cores asked, not enforced");
    await expect(side(page, "B")).toContainText("Limited to 0.5 cores");
    expect(await figure(page, "A")).toBeGreaterThan(2 * (await figure(page, "B")));
    await expect(page.getByText("Lost here").first()).toBeVisible();
    await expect(page.getByText("Delegate=cpu")).toBeVisible();
    await expectAccessible(page);

    expect((await server.client.listExecutions()).items).toEqual([]);
    for (const { execution } of [before.refused, before.runaway, after.limited]) {
      await expect(server.client.getExecution(execution.id)).rejects.toMatchObject({ code: "not-found" });
    }
  } finally {
    await server.stop();
  }
});
