import { lacks } from "../lab/engines";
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

  const before = (await hostOf("no-cpu")).checkedAt;
  await page.getByRole("button", { name: "Check again" }).click();
  await expect.poll(async () => (await hostOf("no-cpu")).checkedAt).not.toBe(before);

  await choose("rootless");
  const { cause, fix } = (await hostOf("rootless")).controllers[0]!;
  await expect(page.getByText(cause!.message)).toHaveCount(1);
  await expect(page.getByText(fix!.summary)).toBeVisible();

  await choose("ok");
  await expect(controller("CPU cpu")).toContainText("Available");
  await expect(page.getByText("Lost here")).toHaveCount(0);
});
