import { afterAll, beforeAll, expect, it } from "vitest";
import { startCommand } from "../lab/commands";
import { sharedEngine } from "../lab/engines";
import { CLI, startServer, type LabServer } from "../lab/server";

let server: LabServer;
const history = (flags: string) =>
  startCommand([process.execPath, CLI, "history", ...flags.split(" ")], { env: { LIMITPROOF_DATA: server.dataDir } })
    .ended;

beforeAll(async () => {
  server = await startServer({ engines: { ok: await sharedEngine("ok") }, token: null });
  const labels = (model: string) => ({ eval: "sums", model });
  await Promise.all([
    server.client.run({ code: "print(1)", labels: labels("large") }),
    server.client.run({ code: "1/0", labels: labels("small") }),
    server.client.run({ command: "sleep 9", timeoutMs: 200, labels: labels("small") }),
  ]);
});
afterAll(() => server.stop());

it("totals an evaluation by a label", async () => {
  const { stdout } = await history("--label eval=sums --group-by model");
  expect(stdout).toMatch(/^3 executions: 1 passed, 1 failed, 1 timed out\nFailed: 1 with code 1\n/);
  expect(stdout).toMatch(/^small +2 +1 failed, 1 timed out\nlarge +1 +1 passed$/m);
});

it("searches output only when asked to", async () => {
  const found = async (flags: string) =>
    JSON.parse((await history(`--search zerodivision --json${flags}`)).stdout).items;
  expect([await found(""), await found(" --search-in all")]).toMatchObject([[], [{ exitCode: 1 }]]);
});

it("names the flag at fault", async () => {
  expect((await history("--group-by model=small")).stderr).toMatch(/--group-by: must be the name of a label/);
  expect((await history("--exit-code bad")).stderr).toMatch(/--exit-code: .*or nonzero/);
});

it("says of proofs that a restart cut short that they were, and not that limitproof is stopping", async () => {
  const { id } = await server.client.prove({ wait: false });
  await server.stop();
  server = await startServer({ engines: { ok: await sharedEngine("ok") }, token: null, dataDir: server.dataDir });
  const run = await server.client.getProofRun(id);
  expect(run.proofs.at(-1)).toMatchObject({ result: "inconclusive", cause: { code: "interrupted" } });
  expect(JSON.stringify(run)).not.toContain("is stopping");
});
