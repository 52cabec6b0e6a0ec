import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { lacks, privateEngine, TEST_IMAGE } from "../lab/engines";
import { runFolder } from "../lab/lab-run";
import { startServer } from "../lab/server";
import { expect, sandboxRow, signIn, test } from "./fixtures";

/** A way to an engine that can be cut while its containers run on. */
function relayTo(url: string) {
  const path = join(runFolder(), "relay.sock");
  const sockets: Socket[] = [];
  const relay = createServer({ allowHalfOpen: true }, (outer) => {
    const inner = connect({ path: new URL(url).pathname, allowHalfOpen: true });
    for (const socket of [outer, inner]) sockets.push(socket.on("error", () => {}));
    outer.pipe(inner).pipe(outer);
  }).listen(path);
  const cut = () => {
    relay.close();
    for (const socket of sockets.splice(0)) socket.destroy();
  };
  return { url: `unix://${path}`, cut, mend: () => relay.listen(path) };
}

test("a page says when it is stale, and history is there after a restart", async ({ page, engines: { ok } }) => {
  const first = await startServer({ engines: { ok } });
  const { id } = await first.client.run({ code: 'print("before the restart")' });
  await signIn(page, first);
  await page.goto(`${first.url}/history?kind=managed`);
  await expect(page.getByRole("status", { name: "Totals" })).toHaveText("1 execution: 1 passed");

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
    await expect(page.getByText(/Not watching from .* to .* on ok/)).toBeVisible();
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

test("a running container's page says that it is stale while its engine is away", async ({ page, engines: { ok } }) => {
  test.skip(lacks("lab"));
  const relay = relayTo(ok.url);
  const [server] = await Promise.all([
    startServer({ engines: { relay } }),
    ok.run("--name", "cut-off", "--cpus", "0.5", TEST_IMAGE, "sleep", "120"),
  ]);
  const stale = page.getByRole("alert").filter({ hasText: "Stale: engine “relay” has not answered" });
  try {
    await signIn(page, server);
    await page.goto(server.url);
    await sandboxRow(page, "cut-off").getByRole("link").first().click();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("cut-off is running");
    await expect(stale).toBeHidden();
    relay.cut();
    await expect(stale).toBeVisible();
    relay.mend();
    await expect(stale).toBeHidden();
  } finally {
    await server.stop();
    relay.cut();
  }
});
