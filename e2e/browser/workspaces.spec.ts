import { readFile } from "node:fs/promises";
import { expectAccessible } from "./accessible";
import { expect, test } from "./fixtures";

test("a large file is uploaded to a new workspace, used by a run, and its result is browsed and downloaded", async ({
  page,
  server,
}) => {
  await page.goto("/workspaces");
  await page.getByRole("button", { name: "New workspace" }).click();
  await page.getByLabel("Name").fill("browsed");
  await page.keyboard.press("Enter");
  const file = { name: "<b>é #1.csv", mimeType: "text/csv", buffer: Buffer.alloc(20 << 20, "a,b\n") };
  await page.getByLabel("Files to upload").setInputFiles(file);
  await expect(page.getByRole("row").filter({ hasText: file.name })).toContainText("20 MiB");

  await server.client.run({
    workspace: "browsed",
    command: "mkdir out; cat *.csv | wc -l >out/lines; ln -s /etc link",
  });
  await expect(page.getByRole("row").filter({ hasText: "link" })).toContainText("→ /etc");
  await expectAccessible(page);
  await page.getByRole("link", { name: "out", exact: true }).click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "lines" }).click(),
  ]);
  expect(await readFile(await download.path(), "utf8")).toBe(`${5 << 20}\n`);

  await page.goBack();
  await page.getByRole("button", { name: "Delete out" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("link", { name: "out", exact: true })).toBeHidden();
  await page.getByRole("button", { name: "Delete workspace" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("heading", { name: "Workspaces" })).toBeVisible();
  expect(await server.client.listWorkspaces()).not.toContainEqual(expect.objectContaining({ name: "browsed" }));
});
