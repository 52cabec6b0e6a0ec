import { execFileSync } from "node:child_process";
import { createHmac, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { lacks, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { metric, startSleeper } from "../lab/inspect-server";
import { cgroupFile } from "../lab/cgroup-file";
import { ADMIN_TOKEN, startServer, type LabServer, type ServerOptions } from "../lab/server";
import { webhookReceiver } from "../lab/webhook-receiver";

const SECRET = `whsec_${Buffer.from("a key for this test alone").toString("base64")}`;
const SECRET_PATH = "/services/T0/B0/hidden-part";
const EXPECTED = `tier=${randomUUID()}`;

let ok: LabEngine;
let receiver: Awaited<ReturnType<typeof webhookReceiver>>;
let options: ServerOptions;
let server: LabServer;

beforeAll(async () => {
  ok = await sharedEngine("ok");
  receiver = await webhookReceiver();
  const config = `
expectations:
  - match: {label: ${EXPECTED}}
    limits: {pids: 100}
alerts: {resolveAfter: 1s}
webhooks:
  - {name: pager, url: "${receiver.url}${SECRET_PATH}", secret: {env: PAGER_SECRET}}`;
  options = { engines: { ok }, config, env: { PAGER_SECRET: SECRET, LIMITPROOF_LOG_LEVEL: "debug" } };
  server = await startServer(options);
});
beforeEach(() => {
  receiver.requests.length = 0;
  receiver.status = 200;
});
afterAll(async () => {
  await server.stop();
  receiver.close();
});

const flagged = async (id: string) =>
  (await server.client.listSandboxes()).find(({ containerId }) => containerId === id)?.flagged;

it("tells of containers that miss an expectation once, signed, and of nothing that works as it should", async () => {
  const shell = { language: "shell", env: { KEY: "a-value-to-hide" } } as const;
  const [throttled, starved, service] = await Promise.all([
    server.client.run({ ...shell, code: "while :; do :; done", limits: { cpu: 0.1 }, timeoutMs: 1500 }),
    server.client.run({ code: "x = b'x' * 64 * 2**20", limits: { memory: "24m", tmpfs: "1m" } }),
    ok.run(TEST_IMAGE, "sleep", "60"),
  ]);
  expect(throttled.usage.throttledMs).toBeGreaterThan(0);
  expect([throttled.outcome, starved.outcome]).toEqual(["timed-out", "oom-killed"]);
  await expect.poll(() => flagged(service)).toBe(false);

  const ids = await Promise.all([1, 2, 3].map(() => ok.run("--label", EXPECTED, TEST_IMAGE, "sleep", "60")));
  await expect.poll(() => Promise.all(ids.map(flagged))).toEqual([true, true, true]);
  await expect.poll(receiver.alerts).toEqual(["firing limit-not-enforced pids"]);
  expect(await metric(server, 'limitproof_flagged_sandboxes{engine="ok",kind="observed"}')).toBe(3);
  expect(await metric(server, 'limitproof_alerts_firing{kind="limit-not-enforced"}')).toBe(1);

  await ok.docker("update", "--pids-limit", "50", ...ids);
  await expect.poll(receiver.alerts).toEqual(["firing limit-not-enforced pids", "resolved limit-not-enforced pids"]);

  const [firing, resolved] = receiver.requests;
  const { headers, body, message, path } = firing!;
  const key = Buffer.from(SECRET.slice("whsec_".length), "base64");
  const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
  expect(headers["webhook-signature"]).toBe(`v1,${createHmac("sha256", key).update(signed).digest("base64")}`);
  expect([path, headers["content-type"]]).toEqual([SECRET_PATH, "application/json"]);
  expect(message.text).toContain("Expected 100 PIDs, but none is set");
  expect(message.text).toContain(`${server.url}/executions/${message.alert!.example!.executionId}`);
  expect(resolved!.message.alert!.id).toBe(message.alert!.id);
});

it("sends a test message on request, and says how it went", async () => {
  expect(await server.client.testWebhook("pager")).toMatchObject({ delivered: true, detail: "HTTP 200" });
  receiver.status = 307;
  expect(await server.client.testWebhook("pager")).toMatchObject({ delivered: false, detail: "HTTP 307" });
  expect(receiver.requests.map(({ path, message }) => [path, message.status])).toEqual([
    [SECRET_PATH, "test"],
    [SECRET_PATH, "test"],
  ]);
  expect(await server.client.listWebhooks()).toMatchObject([
    { name: "pager", origin: receiver.url, signed: true, pending: 0, lastAttempt: { delivered: false } },
  ]);
  await expect(server.client.testWebhook("absent")).rejects.toMatchObject({ status: 404 });
});

it("keeps secrets out of its log and its answers", async () => {
  const lines = server.log().trim().split("\n");
  expect(lines.map((line) => JSON.parse(line).msg)).toContain("cannot deliver a message");
  const said = server.log() + JSON.stringify(await server.client.listWebhooks());
  for (const secret of [SECRET, SECRET_PATH, ADMIN_TOKEN, "a-value-to-hide"]) expect(said).not.toContain(secret);
});

it.skipIf(lacks("promtool"))("serves metrics that promtool accepts, with no series for a container", async () => {
  const scrape = async () => (await server.fetch("/metrics")).text();
  const series = (text: string) => text.replace(/ \S+$/gm, "").split("\n");
  const before = await scrape();
  const { host } = await server.client.run({ language: "shell", code: "exit 3", labels: { job: "new" } });
  const id = await ok.run(TEST_IMAGE, "sleep", "60");
  await expect.poll(() => flagged(id)).toBe(false);

  const after = await scrape();
  expect(series(after)).toEqual(series(before));
  expect(after).toContain(`_executions_total{engine="ok",kind="managed",outcome="oom-killed",host="${host}"} 1\n`);
  expect(execFileSync("promtool", ["check", "metrics"], { input: after, encoding: "utf8" })).toBe("");
  expect((await fetch(`${server.url}/metrics`)).status).toBe(401);
});

describe.skipIf(lacks("lab"))("with a limit that really fails", () => {
  it("retries through the receiver's outage and its own kill -9, in order and once", async () => {
    receiver.status = 503;
    const { id, containerId } = await startSleeper(server);
    writeFileSync(await cgroupFile(ok, containerId!, "pids.max"), "max");
    await expect.poll(() => receiver.requests.length).toBeGreaterThan(1);
    expect((await server.client.getExecution(id)).outcome).toBe("limit-lost");

    await server.stop("SIGKILL");
    receiver.status = 200;
    server = await startServer({ ...options, dataDir: server.dataDir });
    await expect.poll(receiver.alerts).toEqual(["firing limit-not-enforced pids", "resolved limit-not-enforced pids"]);
    const tries = receiver.requests.filter(({ message }) => message.status === "firing");
    expect(new Set(tries.map(({ headers }) => headers["webhook-id"])).size).toBe(1);
  });

  it("tells of an engine's fault once, however many containers and refusals show it", async () => {
    const rootless = await sharedEngine("rootless");
    const second = await startServer({ ...options, engines: { rootless } });
    onTestFinished(async () => void (await second.stop()));

    const refused = await second.client.run({ language: "shell", code: "true" });
    expect(refused.outcome).toBe("refused");
    await expect.poll(() => receiver.requests.length).toBe(1);
    await rootless.run("--memory", "64m", TEST_IMAGE, "sleep", "60");
    await second.client.run({ language: "shell", code: "true", limits: { cpuset: "0" } });
    await expect.poll(() => metric(second, 'limitproof_flagged_sandboxes{engine="rootless",kind="observed"}')).toBe(1);

    // Stopping takes a last look, so anything more that it had to say would be waiting for the next start.
    await second.stop();
    expect(second.log().match(/"alert firing"/g)).toHaveLength(1);
    expect(receiver.requests[0]!.message.alert).toMatchObject({
      limits: expect.arrayContaining(["cpu", "memory", "pids"]),
      cause: { code: "no-cgroup-driver" },
    });
  });
});
