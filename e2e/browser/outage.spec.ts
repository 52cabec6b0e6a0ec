import { lacks, privateEngine } from "../lab/engines";
import { startServer } from "../lab/server";
import { expect, signIn, test } from "./fixtures";

test("a page says when it is stale, and history is there after a restart", async ({ page, engines: { ok } }) => {
  const first = await startServer({ engines: { ok } });
  const { id } = await first.client.run({ code: 'print("before the restart")' });
  await signIn(page, first);
  await page.goto(`${first.url}/history?kind=managed`);
  await expect(page.getByRole("status", { name: "Totals" })).toHaveText("1 execution: 1 held");

  await first.stop();
  const stale = page.getByRole("alert").filter({ hasText: "Stale" });
  await expect(stale).toBeVisible();
  await expect(page.getByRole("link", { name: /^Exited 0/ })).toBeVisible();

  const second = await startServer({
    engines: { ok },
    dataDir: first.dataDir,
    flags: ["--port", new URL(first.url).port],
  });
  try {
    await expect(stale).toBeHidden();
    await expect(page.getByRole("status", { name: "Totals" })).toContainText(/Not watching from .* to .* on ok/);
    await page.getByRole("link", { name: /^Exited 0/ }).click();
    await expect(page).toHaveURL(new RegExp(id));
    await expect(page.getByRole("log", { name: "Output" })).toHaveText("before the restart");
  } finally {
    await second.stop();
  }
});

test("with no engine the dashboard says what it tried, and picks the engine up when it starts", async ({ page }) => {
  test.skip(lacks("lab"));
  const engine = await privateEngine({ image: false });
  await engine.stop();
  const server = await startServer({ engines: { late: engine } });
  try {
    await signIn(page, server);
    await page.goto(server.url);
    await expect(page.getByRole("heading", { name: "No engine answers" })).toBeVisible();
    const tried = page.getByRole("note").filter({ hasText: "Engine “late” does not answer" });
    await expect(tried).toContainText(engine.url);
    const [down] = await server.client.listEngines();
    await expect(tried).toContainText(down!.cause!.message);
    await expect(tried).toContainText(`Fix: ${down!.fix!.summary}`);

    await engine.start();
    await expect(page.getByRole("heading", { name: "Nothing is running" })).toBeVisible();
  } finally {
    await server.stop();
    await engine.down();
  }
});
