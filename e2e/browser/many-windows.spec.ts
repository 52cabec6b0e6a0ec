import { TEST_IMAGE } from "../lab/engines";
import { expect, sandboxRow, test } from "./fixtures";

test("seven visible windows, one more than a browser has connections, all load and stay live", async ({
  page,
  server,
  engines,
}) => {
  const windows = [page];
  while (windows.length < 7) windows.push(await page.context().newPage());
  for (const each of windows) {
    await each.goto(server.url);
    await expect(each.getByRole("heading", { name: "Sandboxes", exact: true })).toBeVisible();
    expect(await each.evaluate(() => document.hidden)).toBe(false);
  }
  await engines.ok.run("--name", "seen-by-all", TEST_IMAGE, "sleep", "60");
  for (const each of windows) {
    await expect(sandboxRow(each, "seen-by-all")).toBeVisible();
    await expect(each.locator("#connection")).toHaveCount(0);
  }
});
