import { lacks, TEST_IMAGE } from "../lab/engines";
import { startServer, stopUnshared } from "../lab/server";
import { expect, sandboxRow, signIn, test, verdictRow } from "./fixtures";

test("where the host cannot be read, limits are unverified until an admin verifies from inside", async ({
  page,
  engines: { ok },
}) => {
  test.skip(lacks("lab"));
  // In a PID namespace of its own, the server stands where it would with a remote engine.
  const through = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"];
  const [server] = await Promise.all([
    startServer({ engines: { ok }, through }),
    ok.run("--name", "far-away", "--cpus", "0.5", TEST_IMAGE, "sleep", "120"),
  ]);
  const verify = page.getByRole("button", { name: "Verify from inside" });
  try {
    await signIn(page, server, (await server.client.createToken({ name: "reviewer", scope: "read" })).secret);
    await page.goto(server.url);
    await expect(sandboxRow(page, "far-away")).toContainText("0.5 cores unverified");
    await sandboxRow(page, "far-away").getByRole("link").first().click();
    await expect(verdictRow(page, "CPU")).toContainText("Unverified");
    await expect(verify.or(page.getByRole("button", { name: /^(Throttle|Stop)/ }))).toHaveCount(0);

    await signIn(page, server);
    await verify.click();
    await expect(verdictRow(page, "CPU")).toContainText("Enforced0.5 cores0.5 cores0.5 cores");
  } finally {
    await stopUnshared(server);
  }
});
