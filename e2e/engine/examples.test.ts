import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { packagePath } from "../../lib/util/package-path";
import { folderWith, startCommand } from "../lab/commands";
import { lacks, sharedEngine } from "../lab/engines";
import { namedToken } from "../lab/named-token";
import { startServer, type LabServer } from "../lab/server";

let server: LabServer;
let env: Record<string, string>;

beforeAll(async () => {
  server = await startServer({ engines: { engine: await sharedEngine("ok") } });
  env = { LIMITPROOF_URL: server.url, LIMITPROOF_TOKEN: (await namedToken(server, "reader", "run")).secret };
});
afterAll(() => server.stop());

it.skipIf(lacks("curl"))("run.sh sorts a file with curl", async () => {
  expect(await startCommand(["sh", packagePath("examples/run.sh")], { env }).ended).toEqual({
    code: 0,
    stdout: "outcome: exited, limits: held\ncpu\nmemory\npids\n",
    stderr: "",
  });
});

it("stream.ts prints a program's output, and then its verdicts", async () => {
  const { code, stdout } = await startCommand([process.execPath, "--import", "tsx", "examples/stream.ts"], { env })
    .ended;
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^step 0\nstep 1\nstep 2\nExited 0 .*\ncpu: enforced\./)]);
});

it.skipIf(lacks("python3"))("workspace.py turns a CSV into a report in three steps, and tidies up", async () => {
  const cwd = folderWith();
  const { code, stdout } = await startCommand(["python3", packagePath("examples/workspace.py")], { cwd, env }).ended;
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^(Exited 0 .*; limits: held\n){3}Wrote report.txt\n$/)]);
  expect(readFileSync(join(cwd, "report.txt"), "utf8")).toBe("north 17\nsouth 7\n");
  expect(await server.client.listWorkspaces()).toEqual([]);
});
