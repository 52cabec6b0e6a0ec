import { expect, it, onTestFinished } from "vitest";
import { lacks, sharedEngine, TEST_IMAGE } from "../lab/engines";
import { sandboxOf, verdictOf } from "../lab/looking";
import { startServer } from "../lab/server";
import { tamperedEngine } from "../lab/tampered-engine";

const code = `import os, resource
resource.setrlimit(resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE)[1:] * 2)
try:
    for _ in range(200): last = os.open("/dev/null", os.O_RDONLY)
except OSError: print(last + 1)
else: print("all")`;
const request = { image: TEST_IMAGE, code, limits: { openFiles: 64 } };

async function serve(engine: { url: string }, config = "") {
  const server = await startServer({ engines: { engine }, config });
  onTestFinished(async () => void (await server.stop()));
  return server;
}

it("stops a program at its limit on open files, which it cannot raise", async () => {
  const { client } = await serve(await sharedEngine("ok"));
  const execution = await client.run(request);
  expect(execution).toMatchObject({ stdout: "64\n", assurance: "held" });
  expect(verdictOf(execution, "openFiles")).toMatchObject({ status: "enforced", effective: { value: 64 } });
  expect((await client.listExecutions({ verdict: "enforced", verdictLimit: "openFiles" })).items).toHaveLength(1);
});

it.skipIf(lacks("lab"))("refuses that program on an engine that drops the limit, where it opens them all", async () => {
  const rewrite = (path: string, body: Buffer) =>
    path.includes("/containers/create") ? body.toString().replace(/\{"Name":"nofile"[^}]*\},/, "") : null;
  const dropping = await tamperedEngine(await sharedEngine("ok"), { rewrite });
  onTestFinished(() => void dropping.close());
  const { client } = await serve(dropping);
  const refused = await client.run(request);
  expect([refused.outcome, verdictOf(refused, "openFiles").status]).toEqual(["refused", "not-enforced"]);
  expect((await client.run({ ...request, allowUnenforced: ["openFiles"] })).stdout).toBe("all\n");
});

it("judges someone else's container by its hard limit, and flags one that lacks what is expected", async () => {
  const engine = await sharedEngine("ok");
  const server = await serve(engine, "expectations: [{ match: { label: files }, limits: { openFiles: 512 } }]");
  const verdictWith = async (...flags: string[]) =>
    verdictOf(
      await sandboxOf(server, await engine.run("--label", "files", ...flags, TEST_IMAGE, "sleep", "60")),
      "openFiles",
    );
  expect(await verdictWith("--ulimit", "nofile=100:200")).toMatchObject({
    status: "enforced",
    effective: { value: 200 },
  });
  expect(await verdictWith("--ulimit", "nofile=100:1000")).toMatchObject({ status: "not-enforced", flagged: true });
  expect(await verdictWith()).toMatchObject({ status: "not-set", flagged: true });
});
