import { diagnose } from "../../lib/docker/host/diagnose";
import { lacks } from "../lab/engines";
import { recordedHost } from "../vm/fixtures";
import { expect, test } from "./fixtures";

test("Host marks the level that loses a controller, and gives the cause and the fix", async ({ page, server }) => {
  test.skip(lacks("lab"));
  const controller = (name: string) => page.getByRole("table", { name: "Controllers" }).getByRole("row", { name });
  const choose = (name: string) =>
    page.getByRole("group", { name: "Engines" }).getByText(name, { exact: true }).click();
  const hostOf = async (engine: string) =>
    (await server.client.listEngines()).find(({ name }) => name === engine)!.hosts[0]!;

  await page.goto("/host");
  await expect(page.getByText("This engine cannot enforce CPU limits")).toBeVisible();
  await expect(page.getByRole("blockquote")).toContainText("NanoCPUs can not be set");
  await expect(controller("CPU cpu")).toContainText(/Missing.*Lost here/);
  await expect(controller("Memory memory")).toContainText("Available");

  // The server also checks by itself every few seconds, so only this answer shows that the button did anything.
  const before = (await hostOf("no-cpu")).checkedAt;
  const [rechecked] = await Promise.all([
    page.waitForResponse((response) => response.url().endsWith("/engines/no-cpu/recheck")),
    page.getByRole("button", { name: "Check again" }).click(),
  ]);
  expect(Date.parse((await rechecked.json()).hosts[0].checkedAt)).toBeGreaterThan(Date.parse(before));

  await choose("rootless");
  const { cause, fix } = (await hostOf("rootless")).controllers[0]!;
  // Another test's proofs of this engine, further down the page, give the cause too.
  const diagnosis = page.getByRole("note").filter({ hasText: "This engine cannot enforce" });
  await expect(diagnosis.getByText(cause!.message)).toHaveCount(1);
  await expect(diagnosis.getByText(fix!.summary)).toBeVisible();

  await choose("ok");
  const checked = page.getByText(/^Checked at/);
  await expect(checked).not.toHaveText(await checked.innerText());
  await expect(controller("CPU cpu")).toContainText("Available");
  await expect(page.getByText("Lost here")).toHaveCount(0);
});

test("a recorded systemd host shows where delegation ends, and its fix copies exactly", async ({ page, server }) => {
  const reading = recordedHost("rootless-undelegated");
  const host = diagnose(reading, new Date().toISOString());
  const [engine] = await server.client.listEngines();
  const items = [{ ...engine, rootless: true, facts: reading.facts, hosts: [host] }];
  const snapshot = JSON.stringify({ engines: items, sandboxes: [], services: [] });
  const body = `event: snapshot\ndata: ${snapshot}\n\n`;
  await page.route("**/api/v1/events", (route) => route.fulfill({ contentType: "text/event-stream", body }));
  await page.goto("/host");

  await expect(page.getByText("systemd has not delegated it")).toHaveCount(1);
  const table = page.getByRole("table", { name: "Controllers" });
  await expect(table.getByRole("columnheader").nth(4)).toContainText("user-1000.slice");
  await expect(table.getByRole("row", { name: "CPU cpu" }).locator("th, td").nth(4)).toHaveText("Lost here");
  await page.getByRole("button", { name: "Copy" }).click();
  const { commands } = host.controllers.find(({ name }) => name === "cpu")!.fix!;
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(commands.join("\n"));
});
