import { mkdtempSync, symlinkSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { MIB } from "../../lib/contract";
import { sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { runFolder } from "../lab/lab-run";
import { eventually, finished, startRunning } from "../lab/looking";
import { ADMIN_TOKEN, startServer, type LabServer } from "../lab/server";

let engine: LabEngine;
let server: LabServer;
const CONFIG = "concurrency: 1\nqueueLength: 1\n";
const SLEEPER = { image: TEST_IMAGE, command: ["sleep", "25"] };
const post = (body: unknown, init: RequestInit = {}) =>
  server.fetch("/api/v1/executions", {
    method: "POST",
    body: typeof body === "string" ? body : JSON.stringify(body),
    ...init,
  });

beforeAll(async () => {
  engine = await sharedEngine("ok");
  server = await startServer({
    engines: { engine, absent: { url: "unix:///nonexistent/docker.sock" } },
    config: CONFIG,
  });
});
afterAll(() => server.stop());

describe("a bad request", () => {
  const file = (path: string) => ({ path, content: "" });
  it.each<[unknown, number, string]>([
    [{ code: "1", limits: { memory: "256x" } }, 400, 'limits.memory: "256x" is not a size; try 256m'],
    [{ code: "1", timeout: 5 }, 400, "timeout: is not a known field; use language, code"],
    ["", 400, "code: is required"],
    ["print(1)", 400, "request: is not JSON"],
    [{ code: "1", engine: "nope" }, 400, 'engine: there is no "nope"; use one of: engine, absent'],
    [{ code: "1", profile: "nope" }, 400, "profile: there is no"],
    [{ code: "1", limits: { cpu: 4096 } }, 400, "limits.cpu: engine engine has"],
    [{ code: "1", files: [file("../x")] }, 400, "files.0.path: must be a relative path"],
    [{ code: "1", files: [file("a"), file("a/b")] }, 400, "files.1.path: clashes"],
    [{ code: "#".repeat(100_000), limits: { tmpfs: "64k" } }, 400, "raise limits.tmpfs"],
    [{ code: "1", env: { WORD: "漢".repeat(50_000) } }, 400, "64 KiB"],
    [{ code: "1", files: [file("漢".repeat(100))] }, 400, "files.0.path"],
    ['{"code": "1", "labels": {"__proto__": "x"}}', 400, "__proto__"],
    ["[".repeat(100_000), 400, "is nested over 16 levels"],
    [{ code: "1", allowUnenforced: Array(20_000).fill(0) }, 400, "has over 10000 values"],
    [{ code: "1", limits: { network: null } }, 403, "limits.network:"],
    [{ code: "1", engine: "absent" }, 503, "Engine absent does not answer."],
  ])("%# names the field and the fix", async (body, status, message) => {
    const response = await post(body);
    expect([response.status, await response.json()]).toEqual([
      status,
      { error: { code: expect.any(String), message: expect.stringContaining(message) } },
    ]);
  });

  it.each([{ "content-length": String(1024 * MIB) }, {}])(
    "that is too large is answered before it has ended: %j",
    async (length) => {
      const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, ...length };
      const request = httpRequest(`${server.url}/api/v1/executions`, { method: "POST", headers });
      const status = new Promise((resolve, reject) =>
        request.on("response", (response) => resolve(response.statusCode)).on("error", reject),
      );
      request.write(`{"code":"${"content-length" in length ? "" : "x".repeat(16 * MIB)}`);
      expect(await status).toBe(413);
      request.destroy();
    },
  );

  it("has stored nothing", async () => {
    expect((await server.client.getTotals({ kind: "managed" })).total).toBe(0);
  });

  it("to no route, or with the wrong method, gets the same shape of error", async () => {
    expect(await (await server.fetch("/api/v1/nope")).json()).toMatchObject({ error: { code: "not-found" } });
    const response = await server.fetch("/api/v1/engines", { method: "DELETE" });
    expect([response.status, response.headers.get("allow")]).toEqual([405, "GET"]);
  });
});

describe("an engine", () => {
  it("that is not there is explained, and picked up when it appears", async () => {
    const socket = join(mkdtempSync(join(runFolder(), "late-")), "docker.sock");
    const early = await startServer({ engines: {}, env: { DOCKER_HOST: `unix://${socket}` } });
    onTestFinished(() => early.stop().then(() => {}));
    expect(await early.client.listEngines()).toMatchObject([
      {
        name: "default",
        reachable: false,
        cause: { message: expect.stringContaining(socket) },
        fix: { summary: expect.any(String) },
      },
    ]);
    symlinkSync(engine.url.replace("unix://", ""), socket);
    await expect.poll(() => early.client.listEngines()).toMatchObject([{ reachable: true, cause: null }]);
    expect((await early.client.run({ image: TEST_IMAGE, command: ["true"] })).outcome).toBe("exited");
  });
});

describe("a request", () => {
  it("may have a BOM, and half a surrogate pair", async () => {
    const response = await post(`\uFEFF{"image": "${TEST_IMAGE}", "code": "print(ord('\\ud83d'))"}`);
    expect([response.status, await response.json()]).toMatchObject([201, { stdout: "65533\n" }]);
  });

  it("runs once for one Idempotency-Key", async () => {
    const request = { image: TEST_IMAGE, code: "import uuid; print(uuid.uuid4())" };
    const answers = await Promise.all([1, 2, 3].map(() => server.client.run(request, { idempotencyKey: "once" })));
    expect(new Set(answers.map(({ id, stdout, state }) => [id, stdout, state].join())).size).toBe(1);
    await expect(server.client.run({ ...request, code: "1" }, { idempotencyKey: "once" })).rejects.toMatchObject({
      code: "conflict",
    });
  });

  it("is not cancelled by a disconnect", async () => {
    const caller = new AbortController();
    const posted = post(
      { image: TEST_IMAGE, command: "sleep 1; echo done", labels: { left: "yes" } },
      { signal: caller.signal },
    );
    const { id } = await eventually(async () => (await server.client.listExecutions({ label: "left" })).items[0]);
    caller.abort();
    await posted.catch(() => {});
    expect(await finished(server, id)).toMatchObject({ outcome: "exited", stdout: "done\n" });
  });

  it("waits its turn, can be killed while it waits, and gets 429 when the queue is full", async () => {
    const running = await startRunning(server, SLEEPER);
    const waiting = await post({ ...SLEEPER, wait: false });
    const { id, state } = await waiting.json();
    expect([waiting.status, state]).toEqual([202, "queued"]);
    expect((await post(SLEEPER)).status).toBe(429);

    expect(await server.client.killExecution(id)).toMatchObject({
      outcome: "killed",
      assurance: "not-run",
      containerId: null,
    });
    await server.client.killExecution(running.id);
    expect((await server.client.run({ image: TEST_IMAGE, command: ["true"] })).outcome).toBe("exited");
  });

  it("is stored whole by the time that it is answered", async () => {
    const answered = await server.client.run({
      image: TEST_IMAGE,
      command: "echo out; echo file >a; sleep 0.3",
      stdin: "in",
    });
    await server.stop("SIGKILL");
    server = await startServer({ engines: { engine }, dataDir: server.dataDir });
    expect(await server.client.getExecution(answered.id)).toEqual(answered);
    expect((await server.client.listSamples(answered.id)).items.length).toBeGreaterThan(1);
    expect(Buffer.from(await server.client.getArtifact(answered.id, "a")).toString()).toBe("file\n");
  });
});
