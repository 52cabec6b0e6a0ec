import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { parse } from "yaml";
import type { CheckReport } from "../../lib/cli/check/report";
import { Client } from "../../lib/client";
import { KIB, MIB, serviceId, type LiveMessage } from "../../lib/contract";
import { METRIC_NAMES, metricLimit } from "../../lib/present/metrics";
import { HELD } from "../../lib/services/fixtures/history";
import { ServiceHistory } from "../../lib/services/service-history";
import { quiet, sampleAt } from "../../lib/store/fixtures/scratch-store";
import { ServiceStore } from "../../lib/store/service-store";
import { openStore } from "../../lib/store/store";
import { folderWith, startCommand } from "../lab/commands";
import { composeProject, PROGRAMS } from "../lab/compose";
import { lacks, privateEngine, TEST_IMAGE, type PrivateEngine } from "../lab/engines";
import { eventually, sandboxOf } from "../lab/looking";
import { ADMIN_TOKEN, CLI, startServer, type LabServer } from "../lab/server";
import { webhookReceiver } from "../lab/webhook-receiver";

const { idle, leak, hold, spin, crash, shell, python } = PROGRAMS;
const memory = (size: string) => ({ mem_limit: size, memswap_limit: size });
const HOUR_MS = 3_600_000;
const FATAL = "fatal: cannot reach db";

const SHOP = {
  web: { command: idle, ...memory("64m"), cpus: 0.5, scale: 2 },
  leaky: { command: leak(6, 80), ...memory("40m"), restart: "always" },
  api: {
    command: idle,
    healthcheck: {
      test: shell("test -e /tmp/well || { echo db refused; exit 1; }").toSpliced(0, 0, "CMD"),
      interval: "1s",
      retries: 1,
    },
  },
  starved: { command: spin, cpus: 0.03 },
  full: { command: hold(58), ...memory("64m") },
  mailer: { command: crash(FATAL), restart: "on-failure:2" },
  migrate: { command: shell("echo done") },
  // It answers SIGTERM with a code that would otherwise be a crash.
  grumpy: { command: shell("trap 'exit 1' TERM; sleep 900 & wait"), stop_grace_period: "5s" },
};

// The tests tell one story in order, since throttling takes a minute to show and the rest fit in that minute.
describe.skipIf(lacks("lab", "docker-compose"))("a Compose stack", () => {
  let engine: PrivateEngine;
  let server: LabServer;
  let hook: Awaited<ReturnType<typeof webhookReceiver>>;
  let shop: ReturnType<typeof composeProject>;
  let config: string;
  const heard: LiveMessage[] = [];
  const listening = new AbortController();

  const serviceOf = async (name: string, client = server.client) =>
    (await client.listServices()).find((each) => each.name === name);
  const kindsOf = async (name: string) => (await serviceOf(name))?.attention.map(({ kind }) => kind);
  const limitMarksOf = async (name: string) =>
    (await server.client.getServiceSamples({ group: "shop", name })).marks.flatMap(({ kind, summary }) =>
      kind === "limits-changed" ? summary : [],
    );
  const alerts = () => hook.requests.map(({ message: { status, alert } }) => `${status} ${alert?.service?.name}`);
  const cli = (...args: string[]) =>
    startCommand([process.execPath, CLI, ...args], {
      env: { LIMITPROOF_URL: server.url, LIMITPROOF_TOKEN: ADMIN_TOKEN },
    }).ended;
  const check = (...args: string[]) =>
    cli("check", "--engine", `main=${engine.url}`, "--data", folderWith(), "--for", "0s", ...args);

  beforeAll(async () => {
    [engine, hook] = [await privateEngine(), await webhookReceiver()];
    config = `
alerts: {attentionAfter: 1s, resolveAfter: 2s}
webhooks: [{name: chat, url: "${hook.url}"}]
keepOutput: [{match: {name: "chatty*"}, maxSize: 64k}]`;
    server = await startServer({ engines: { main: engine }, config });
    void (async () => {
      for await (const message of server.client.watch({ signal: listening.signal })) heard.push(message);
    })().catch(() => {});
    shop = composeProject(engine, "shop");
    await shop.up(SHOP);
  });
  afterAll(async () => {
    listening.abort();
    await server.stop();
    hook.close();
    await engine.down();
  });

  it("is listed by project and service, and a finished job is not", async () => {
    await expect
      .poll(() => serviceOf("web"))
      .toMatchObject({ engine: "main", group: "shop", sandboxIds: { length: 2 }, attention: [] });
    await expect.poll(() => serviceOf("migrate")).toBeUndefined();
    const { sandboxIds } = (await serviceOf("web"))!;
    expect(await server.client.getSandbox(sandboxIds[0]!)).toMatchObject({
      service: { group: "shop", name: "web" },
      paused: false,
    });
  });

  it("keeps a service that ran out of restarts in view, with its last lines for an admin alone", async () => {
    await expect.poll(() => kindsOf("mailer")).toEqual(["down"]);
    const { sandboxIds, attention } = (await serviceOf("mailer"))!;
    expect(sandboxIds).toEqual([]);
    expect(attention[0]!.summary).toMatch(
      /^Exited 1 after .*\. It has run out of restarts\. Its log ends: “fatal: cannot reach db”$/,
    );

    const as = async (scope: "read" | "run") =>
      new Client({ url: server.url, token: (await server.client.createToken({ name: scope, scope })).secret });
    const [reader, runner] = [await as("read"), await as("run")];
    const query = { group: "shop", name: "mailer" };
    const snapshotOf = async (client: Client) => {
      for await (const message of client.watch()) return JSON.stringify(message);
    };
    expect(JSON.stringify([await serviceOf("mailer", reader), await reader.getServiceSamples(query)])).not.toContain(
      FATAL,
    );
    expect(await snapshotOf(reader)).toMatch(/^(?!.*fatal).*out of restarts/);
    await expect(reader.getServiceLog(query)).rejects.toMatchObject({ status: 403 });
    expect([await runner.listServices(), await runner.listServiceTrends()]).toEqual([[], []]);
    expect(await snapshotOf(runner)).not.toContain("mailer");
    await expect(runner.getServiceSamples(query)).rejects.toMatchObject({ status: 404 });

    const { items } = await server.client.getServiceLog(query);
    expect(items.at(-1)).toMatchObject({ stream: "stderr", text: FATAL });
    expect((await server.client.getServiceLog({ ...query, q: "FATAL" })).items).toHaveLength(3);
    expect((await server.client.getServiceLog({ ...query, to: items[1]!.at, q: "start" })).items).toHaveLength(1);
  });

  it("gives a failing check's output, and resolves its alert when the check passes", async () => {
    await expect
      .poll(() => serviceOf("api"))
      .toMatchObject({ attention: [{ kind: "unhealthy", summary: "Its health check fails: “db refused”" }] });
    await expect.poll(alerts).toContain("firing api");
    await shop.compose("exec", "-T", "api", "touch", "/tmp/well");
    await expect.poll(alerts).toContain("resolved api");
    const { marks } = await server.client.getServiceSamples({ group: "shop", name: "api" });
    expect(marks.map(({ kind }) => kind)).toEqual(["start", "unhealthy", "healthy"]);
  });

  it("raises nothing for a stop by a person, a pause, a job that fails under `run`, or a sandbox's own kill", async () => {
    await shop.compose("stop", "grumpy");
    await expect.poll(() => serviceOf("grumpy")).toBeUndefined();
    const paused = async () => (await server.client.listSandboxes()).filter((each) => each.paused).length;
    await shop.compose("pause", "web");
    await expect.poll(paused).toBe(2);
    await shop.compose("unpause", "web");
    await expect.poll(paused).toBe(0);
    await expect(shop.compose("run", "--rm", "-T", "web", "false")).rejects.toThrow();
    expect((await server.client.run({ code: "b'x' * 2**27", limits: { memory: "32m" } })).outcome).toBe("oom-killed");
  });

  it("knows a container that is frozen at its limit, and one that could not start", async () => {
    const id = await engine.run(
      "--name",
      "stuck",
      "--memory",
      "32m",
      "--memory-swap",
      "32m",
      "--oom-kill-disable",
      TEST_IMAGE,
      ...hold(48),
    );
    await expect(engine.run("--name", "typo", TEST_IMAGE, "no-such-program")).rejects.toThrow();
    await expect.poll(() => serviceOf("stuck")).toMatchObject({ group: null, attention: [{ kind: "frozen" }] });
    await engine.docker("rm", "--force", id);
    await expect.poll(() => serviceOf("stuck")).toBeUndefined();
  });

  it("stores the end of a long log, even of a container that removes itself", async () => {
    const script = "yes 0123456789012345678901234567890123456789012345678 | head -n 30000; echo the last words; exit 1";
    await engine.run("--rm", "--name", "chatty", TEST_IMAGE, ...shell(`sleep 1; ${script}`));
    const { id } = await eventually(
      async () => (await server.client.listExecutions({ containerName: "chatty", state: "finished" })).items[0],
    );
    const { stdout, truncated } = await server.client.getExecution(id);
    expect([truncated, stdout.slice(-25)]).toEqual([true, "012345678\nthe last words\n"]);
    expect(stdout.length).toBeGreaterThan(56 * KIB);
    expect(stdout.length).toBeLessThanOrEqual(64 * KIB);
  });

  it("measures scratch space and traffic", async () => {
    const udp = ["import socket, time", "udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)"];
    const receive = python(...udp, "udp.bind(('', 9000))", "for _ in range(3000): udp.recv(2000)");
    const receiver = await engine.run("--name", "receiver", TEST_IMAGE, ...receive);
    const address = await engine.docker("inspect", "--format", "{{.NetworkSettings.IPAddress}}", receiver);
    const send = python(
      ...udp,
      "open('/scratch/file', 'wb').write(b'x' * 2**23)",
      `for _ in range(3000): udp.sendto(b'x' * 1000, ('${address}', 9000)); time.sleep(0.01)`,
    );
    const sender = await engine.run("--name", "sender", "--tmpfs", "/scratch", TEST_IMAGE, ...send);
    await sandboxOf(server, receiver, ({ sample }) => (sample?.networkInBytesPerSecond ?? 0) > 20_000);
    const { sample } = await sandboxOf(server, sender, (each) => (each.sample?.networkOutBytesPerSecond ?? 0) > 20_000);
    expect(sample!.networkOutBytesPerSecond).toBeLessThan(130_000);
    expect(sample!.networkInBytesPerSecond).toBeLessThan(20_000);
    expect(sample!.scratchBytes! / MIB).toBeCloseTo(8, 0);
    await engine.docker("rm", "--force", sender, receiver);
  });

  it("counts the kills of a leak across restarts, and suggests no larger limit", async () => {
    await expect.poll(() => kindsOf("leaky"), { timeout: 60_000 }).toEqual(["oom-killed", "restarting"]);
    expect((await serviceOf("leaky"))!.attention[0]!.summary).toMatch(/^Killed at 40 MiB, \d+ times in 5 minutes\./);
    const query = { group: "shop", name: "leaky" };
    const memoryAdvice = async () =>
      (await server.client.suggestLimits(query)).items.find(({ limit }) => limit === "memory");
    await expect.poll(memoryAdvice).toMatchObject({
      value: null,
      reason: expect.stringMatching(/^It grows [2-6](\.\d)? MiB a second until it is killed/),
    });

    const { items, limits, marks, executions } = await server.client.getServiceSamples(query);
    expect(Math.max(...items.map(({ memoryBytes }) => memoryBytes ?? 0))).toBeGreaterThan(30 * MIB);
    expect(limits.memory[0]).toMatchObject({ value: 40 * MIB, status: "enforced" });
    const kills = marks.filter(({ kind }) => kind === "oom-kill").reduce((sum, { count }) => sum + count, 0);
    const crashes = executions.filter(({ crashed }) => crashed).length;
    // A kill can be marked a moment before the end that it causes.
    expect([crashes, crashes + 1]).toContain(kills);
    expect(crashes).toBeGreaterThanOrEqual(3);
  });

  it("is judged by `check`, with no server", async () => {
    const [bad, good, lacking, nothing, typo] = await Promise.all([
      check("--label", "com.docker.compose.project=shop", "--json"),
      check("--name", "shop*web*", "--name", "*migrate*"),
      check("--name", "shop*web*", "--require", "memory,pids"),
      check("--name", "no-such-thing"),
      check("--require", "memroy"),
    ]);
    expect([bad.code, good.code, lacking.code, nothing.code, typo.code], good.stdout).toEqual([1, 0, 1, 2, 2]);
    const failures = (JSON.parse(bad.stdout) as CheckReport).items.flatMap(({ service, failures }) =>
      failures.map(({ kind, subjects }) => `${service.name} ${kind} ${subjects.join()}`.trim()),
    );
    expect(failures).toEqual(
      expect.arrayContaining(["grumpy attention down", "leaky attention restarting", "mailer attention down"]),
    );
    expect(failures.filter((each) => !/^(grumpy|leaky|mailer)/.test(each))).toEqual([]);
    expect(bad.stdout).toContain(FATAL);
    expect(lacking.stdout).toContain("It lacks the process limit that --require names.");
    expect(typo.stderr).toContain("Use some of these");
  });

  it("marks a limit that was changed between two runs", async () => {
    const labels = ["project=shop", "service=resized"].flatMap((each) => ["--label", `com.docker.compose.${each}`]);
    const id = await engine.run(...labels, "--cpus", "0.5", "--stop-signal", "KILL", TEST_IMAGE, ...idle);
    await sandboxOf(server, id);
    await engine.docker("stop", id);
    await expect.poll(() => serviceOf("resized")).toBeUndefined();
    await engine.docker("update", "--cpus", "0.25", id);
    await engine.docker("start", id);
    await expect.poll(() => limitMarksOf("resized")).toEqual(["CPU from 0.5 cores to 0.25 cores"]);
    await engine.docker("stop", id);
    await engine.docker("rm", id);
  });

  it("marks no change when a replica with other limits starts beside one that has restarted", async () => {
    const labels = ["project=shop", "service=mixed"].flatMap((each) => ["--label", `com.docker.compose.${each}`]);
    const replica = (cpus: string) =>
      engine.run(...labels, "--cpus", cpus, "--stop-signal", "KILL", TEST_IMAGE, ...idle);
    const starts = async () =>
      (await server.client.getServiceSamples({ group: "shop", name: "mixed" })).marks
        .filter(({ kind }) => kind === "start")
        .reduce((sum, { count }) => sum + count, 0);
    const first = await replica("0.5");
    await sandboxOf(server, first);
    await engine.docker("restart", first);
    await expect.poll(starts).toBe(2);
    const second = await replica("0.25");
    await expect.poll(starts).toBe(3);
    expect(await limitMarksOf("mixed")).toEqual([]);
    await engine.docker("stop", first, second);
    await engine.docker("rm", first, second);
  });

  it("follows a redeploy under one name, with the limit as it was at each time", async () => {
    const { grumpy, mailer, migrate, ...kept } = SHOP;
    await shop.up({ ...kept, web: { ...SHOP.web, ...memory("96m") }, leaky: { command: idle, ...memory("40m") } });
    await expect.poll(() => kindsOf("leaky")).toEqual([]);
    const limits = async () =>
      (await server.client.getServiceSamples({ group: "shop", name: "web" })).limits.memory.map(
        ({ value }) => value! / MIB,
      );
    await expect.poll(limits).toEqual([64, 96]);
    await expect.poll(() => limitMarksOf("web")).toContain("Memory from 64 MiB to 96 MiB");
    expect(await limitMarksOf("leaky")).toEqual([]);
    await expect.poll(alerts).toContain("resolved leaky");
  });

  it("says who is starved of CPU and who is near a limit, in `ps` and the metrics too", async () => {
    await expect.poll(() => kindsOf("starved"), { timeout: 90_000 }).toEqual(["throttled"]);
    await expect.poll(() => kindsOf("full")).toEqual(["near-limit"]);
    expect((await cli("ps")).stdout).toMatch(
      /shop\/starved +main +throttled +It has waited for CPU in \d+% of periods for a minute, at its limit of 0.03 cores/,
    );
    const metrics = async () => (await server.fetch("/metrics")).text();
    await expect
      .poll(metrics)
      .toContain('limitproof_service_attention{engine="main",group="shop",service="full",kind="near-limit"} 1');
    expect(await metrics()).toContain('limitproof_services_needing_attention{engine="main",kind="throttled"} 1');
    const trend = (await server.client.listServiceTrends()).find(({ name }) => name === "starved")!;
    expect(trend.cpuPercent.at(-2)).toBeCloseTo(3, -0.3);
  });

  it("has found the container that could not start in the engine's list", async () => {
    await expect.poll(() => kindsOf("typo")).toEqual(["down"]);
    expect((await serviceOf("typo"))!.attention[0]!.summary).toMatch(
      /^The engine could not start it: “exec: "no-such-program"/,
    );
    await expect.poll(alerts).toContain("firing typo");
    await engine.docker("rm", "typo");
    await expect.poll(alerts).toContain("resolved typo");
  });

  it("has raised attention on the live stream for the sick services alone", () => {
    const sick = heard
      .flatMap(({ type, data }) => (type === "services" ? data.items : []))
      .filter(({ attention }) => attention.length > 0);
    expect([...new Set(sick.map(({ name }) => name))].sort()).toEqual([
      "api",
      "full",
      "leaky",
      "mailer",
      "starved",
      "stuck",
      "typo",
    ]);
  });

  it("suggests limits from a stored hour, which the engine and Compose both take", async () => {
    const key = { engine: "main", group: "shop", name: "api" };
    await server.stop();
    const store = await openStore(server.dataDir, quiet);
    const history = new ServiceHistory(new ServiceStore(store.db), quiet);
    for (let at = Date.now() - 2 * HOUR_MS, end = at + HOUR_MS; at < end; at += 1000) {
      history.addSample(
        serviceId(key),
        "earlier",
        sampleAt(0, { at: new Date(at).toISOString(), cpuPercent: 20, memoryBytes: 100 * MIB, pids: 20 }),
        HELD,
      );
    }
    await history.close();
    await store.close();
    server = await startServer({ engines: { main: engine }, config, dataDir: server.dataDir });

    const { command, compose } = await server.client.suggestLimits(key);
    const enforced = async () => {
      const { verdicts } = await server.client.getSandbox((await serviceOf("api"))!.sandboxIds[0]!);
      return METRIC_NAMES.map((metric) => metricLimit(verdicts, metric)).map(
        ({ status, value }) => status === "enforced" && value,
      );
    };
    const suggested = [25, 128 * MIB, 48];
    expect(await startCommand(["sh", "-c", command!]).ended).toMatchObject({ code: 0 });
    await expect.poll(enforced).toEqual(suggested);
    await shop.up({ api: { command: idle, ...parse(compose!).services.api } });
    await expect.poll(enforced).toEqual(suggested);
  });

  it("remembers a crash and a stop through restarts of limitproof and the engine, and forgets all at `down`", async () => {
    const before = await server.client.getServiceSamples({ group: "shop", name: "starved" });
    await server.stop();
    server = await startServer({ engines: { main: engine }, config, dataDir: server.dataDir });
    await expect.poll(() => kindsOf("mailer")).toEqual(["down"]);
    expect(await serviceOf("grumpy")).toBeUndefined();
    const after = await server.client.getServiceSamples({
      group: "shop",
      name: "starved",
      from: before.from,
      to: before.to,
    });
    // The last step was still gathering, and the period can end in a later one that had no sample yet.
    const closed = before.items.slice(0, -1);
    expect(closed).not.toEqual([]);
    expect(after.items.slice(0, closed.length)).toEqual(closed);
    expect([0, 1]).toContain(after.items.length - before.items.length);

    await engine.stop();
    await expect.poll(() => server.client.listServices()).toEqual([]);
    await engine.start();
    const sick = async () =>
      (await server.client.listServices()).flatMap(({ name, attention }) =>
        attention.map(({ kind }) => `${name} ${kind}`),
      );
    await expect.poll(sick).toEqual(["mailer down"]);

    await shop.compose("down", "--remove-orphans");
    await expect.poll(() => server.client.listServices()).toEqual([]);
    await expect.poll(alerts).toContain("resolved mailer");
    const once = ["api", "leaky", "mailer", "typo"];
    expect([...new Set(alerts())].sort()).toEqual([
      ...once.map((name) => `firing ${name}`),
      ...once.map((name) => `resolved ${name}`),
    ]);
    expect(alerts().filter((each) => !each.endsWith("mailer"))).toHaveLength(6);
    expect(hook.requests.map(({ body }) => body).join()).not.toContain(FATAL);
    expect(hook.requests.map(({ body }) => body).join()).toContain(
      "/services?engine=main&group=shop&name=mailer&from=",
    );
  });
});
