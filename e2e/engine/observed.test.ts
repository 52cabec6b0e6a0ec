import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { LIMIT_NAMES, MIB } from "../../lib/contract";
import { derivedImage } from "../lab/derived-image";
import { sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { favour } from "../lab/favour";
import { finished, limitsThatAre, sandboxOf, verdictOf } from "../lab/looking";
import { executionOf, IDLE } from "../lab/observing";
import { startServer, type LabServer } from "../lab/server";

let engine: LabEngine;
let server: LabServer;
const CONFIG = "keepLabels: brief\nkeepArguments: [{ match: { label: open } }]";
const observe = async (flags: string, ...rest: string[]) =>
  sandboxOf(server, await engine.run(...flags.split(" ").filter(Boolean), ...(rest.length > 0 ? rest : IDLE)));

beforeAll(async () => {
  engine = await sharedEngine("ok");
  server = await startServer({ engines: { engine }, config: CONFIG });
});
afterAll(() => server.stop());

describe("verdicts on someone else's container", () => {
  it("are enforced for each limit that it was given", async () => {
    const [disk] = (await server.client.listEngines())[0]!.hosts[0]!.disks;
    const sandbox = await observe(
      `--cpus 0.5 --memory 64m --memory-swap 64m --pids-limit 16 --ulimit nofile=64 --cpuset-cpus 0 --device-write-bps ${disk}:10mb ` +
        "--network none --read-only --tmpfs /tmp:size=8m --cap-drop ALL --security-opt no-new-privileges --user 1000 --log-driver none",
    );
    expect(limitsThatAre(sandbox, "enforced")).toEqual(LIMIT_NAMES);
    expect(sandbox).toMatchObject({ kind: "observed", flagged: false, evidenceFrom: "host" });
  });

  it("are not set, and quiet, for each that it was not", async () => {
    const sandbox = await observe("--network host --security-opt seccomp=unconfined --log-driver json-file");
    expect([limitsThatAre(sandbox, "not-set"), sandbox.flagged]).toEqual([LIMIT_NAMES, false]);
  });

  it("count the swap that a memory limit brings along", async () => {
    expect(verdictOf(await observe("--memory 256m"), "swap")).toMatchObject({
      status: "enforced",
      recorded: { value: 256 * MIB },
    });
  });

  it("do not take a non-root user for dropped capabilities", async () => {
    const sandbox = await observe("--user 1000");
    expect([verdictOf(sandbox, "user").status, verdictOf(sandbox, "capabilities").status]).toEqual([
      "enforced",
      "not-set",
    ]);
  });

  it("name the volume that a read-only root leaves writable", async () => {
    const image = await derivedImage(engine, "true", ["VOLUME /data"]);
    const sandbox = await observe("--read-only", image, "sleep", "120");
    await engine.docker("rm", "-fv", sandbox.containerId);
    expect(verdictOf(sandbox, "readOnlyRoot").summary).toContain("/data");
  });

  it.each(["/tmp", "/tmp:size=1g"])("say what really bounds --tmpfs %s", async (tmpfs) => {
    const { summary } = verdictOf(await observe(`--memory 64m --tmpfs ${tmpfs}`), "tmpfs");
    expect(summary).toMatch(/Only its .* of memory .*bounds \/tmp, so filling it ends in an OOM kill/);
  });

  it("do not take an internal network for none", async () => {
    const network = `limitproof-test-${randomUUID()}`;
    await engine.docker("network", "create", "--internal", network);
    const sandbox = await observe(`--network ${network}`);
    await engine.docker("rm", "-f", sandbox.containerId);
    await engine.docker("network", "rm", network);
    expect(verdictOf(sandbox, "network")).toMatchObject({ status: "not-set", effective: { kind: "unlimited" } });
  });

  it("show a quota and a period in cores", async () => {
    expect(verdictOf(await observe("--cpu-quota 10000 --cpu-period 40000"), "cpu")).toMatchObject({
      status: "enforced",
      asked: { value: 0.25 },
      effective: { value: 0.25 },
    });
  });
});

describe("gauges", () => {
  it("read about 50% for eight loops at half a core, unflagged, and from stats", async () => {
    onTestFinished(await favour(engine));
    const loops = "for i in 1 2 3 4 5 6 7 8; do timeout 40 sh -c 'while :; do :; done' & done; wait";
    const { containerId, activeExecutionIds } = await observe("--cpus 0.5", TEST_IMAGE, "sh", "-c", loops);
    onTestFinished(() => engine.docker("rm", "-f", containerId).then(() => {}));
    const allSamples = async () => (await server.client.listSamples(activeExecutionIds[0]!)).items;
    const meanOfLastFour = async () =>
      (await allSamples())
        .slice(1)
        .slice(-4)
        .reduce((sum, { cpuPercent }) => sum + cpuPercent! / 4, 0);
    await expect.poll(meanOfLastFour).toBeGreaterThan(45);
    expect(await meanOfLastFour()).toBeLessThan(62);
    const samples = await allSamples();
    // A first sample is still measuring, which is not 0%.
    expect(samples[0]).toMatchObject({ cpuPercent: null, sources: { cpu: expect.any(String) } });
    expect(samples.map(({ sources }) => sources.cpu)).toContain("stats");
    const sandbox = await sandboxOf(server, containerId);
    expect([sandbox.flagged, verdictOf(sandbox, "cpu").status, sandbox.sample?.pids]).toEqual([false, "enforced", 17]);
  });

  it("is sampled from the kernel alone until someone looks, and from stats then", async () => {
    const unseen = await startServer({ engines: { engine } });
    onTestFinished(() => unseen.stop().then(() => {}));
    const { id } = await unseen.client.run({ command: "sleep 2.5" });
    const { items } = await unseen.client.listSamples(id);
    expect(new Set(items.map(({ sources }) => sources.memory))).toEqual(new Set(["kernel"]));
    const containerId = await engine.run(TEST_IMAGE, "sleep", "60");
    await sandboxOf(unseen, containerId, ({ sample }) => sample?.sources.cpu === "stats");
  });

  it("show file cache apart from memory", async () => {
    // A host may evict file cache at any time, so the load keeps writing the file.
    const load = "i=0; while [ $((i += 1)) -le 20 ]; do head -c 100000000 /dev/zero >/big; sleep 2; done";
    const { containerId } = await observe("--memory 256m", TEST_IMAGE, "sh", "-c", load);
    const { sample, flagged } = await sandboxOf(
      server,
      containerId,
      (sandbox) => (sandbox.sample?.cacheBytes ?? 0) > 90 * MIB,
    );
    expect([sample!.memoryBytes! < 20 * MIB, flagged]).toEqual([true, false]);
  });
});

describe("the live stream", () => {
  it("sends a snapshot, then a new container, its samples and its removal", async () => {
    const seen: string[] = [];
    let id = "";
    for await (const { type, data } of server.client.watch()) {
      // Services are told on a clock of their own, so they have no fixed place in this order.
      if (type === "services") continue;
      if (type === "snapshot") id = await engine.run(...IDLE);
      else if (!JSON.stringify(data).includes(id.slice(0, 16)) || seen.includes(type)) continue;
      seen.push(type);
      if (type === "samples") await engine.docker("kill", id);
      if (type === "sandbox-removed") break;
    }
    expect(seen).toEqual(["snapshot", "sandbox", "samples", "sandbox-removed"]);
  });
});

describe("history", () => {
  it("keeps a container's program and ending, and none of the places where it may have a secret", async () => {
    const share = "type=volume,dst=/share,volume-label=key=hunter2";
    const sandbox = await observe(
      `--rm --env SECRET=hunter2 --label proxy.password=hunter2 --label com.docker.compose.service=cache --label brief=kept ` +
        `--log-driver json-file --log-opt tag=hunter2 --mount ${share}`,
      TEST_IMAGE,
      "sh",
      "-c",
      "echo $SECRET; sleep 2; exit 3 # hunter2",
    );
    const execution = await finished(server, executionOf(sandbox));
    expect(execution).toMatchObject({ kind: "observed", outcome: "exited", exitCode: 3, stdout: "", caller: null });
    expect(execution.request).toMatchObject({
      command: ["sh", "(2 arguments not stored)"],
      env: expect.arrayContaining(["SECRET"]),
      labels: { "proxy.password": "(not stored)", "com.docker.compose.service": "cache", brief: "kept" },
    });
    expect(JSON.stringify(execution)).not.toContain("hunter2");
    expect((await server.client.getTotals({ q: "hunter2" })).total).toBe(0);
  });

  it("keeps the arguments of a container that a rule names", async () => {
    const execution = await server.client.getExecution(executionOf(await observe("--label open=yes")));
    expect(execution.request).toMatchObject({ command: ["sleep", "120"], labels: { open: "yes" } });
  });

  it("keeps containers that live for a moment, and flags none of them", async () => {
    const label = `brief=${randomUUID()}`;
    const commands = [["true"], ["true"], ["sleep", "0.1"], ["sleep", "0.1"]];
    await Promise.all(
      commands.map((command) =>
        engine.run("--rm", "--label", label, "--memory", "64m", "--cap-drop", "ALL", TEST_IMAGE, ...command),
      ),
    );
    await expect
      .poll(async () => (await server.client.getTotals({ label, state: "finished" })).total)
      .toBe(commands.length);
    for (const execution of (await server.client.listExecutions({ label })).items) {
      expect(execution).toMatchObject({ outcome: "exited", exitCode: 0, flagged: false });
      const { status, cause } = verdictOf(execution, "memory");
      expect(["enforced", "unverified ended-early"]).toContain([status, cause?.code].join(" ").trim());
    }
  });

  it("knows an OOM kill", async () => {
    const code = "import time; time.sleep(1); b'x' * (100 << 20)";
    const sandbox = await observe("--memory 16m --memory-swap 16m", TEST_IMAGE, "python3", "-c", code);
    expect(await finished(server, executionOf(sandbox))).toMatchObject({ outcome: "oom-killed", flagged: false });
  });

  it("goes on with a running container after a restart, and closes one that ended meanwhile", async () => {
    const [lasting, ending] = [await observe(""), await observe("")];
    const unwatchedMs = async (id: string) => (await server.client.getExecution(id)).unwatchedMs;
    expect(await unwatchedMs(executionOf(lasting))).toBe(0);
    await server.stop();
    const stoppedAt = Date.now();
    await engine.docker("kill", ending.containerId);
    const unseen = await engine.run(...IDLE);
    const awayMs = Date.now() - stoppedAt;
    server = await startServer({ engines: { engine }, dataDir: server.dataDir });

    expect(executionOf(await sandboxOf(server, lasting.containerId))).toBe(executionOf(lasting));
    expect(await finished(server, executionOf(ending))).toMatchObject({ exitCode: 137 });
    expect(await unwatchedMs(executionOf(lasting))).toBeGreaterThanOrEqual(awayMs);
    expect(await unwatchedMs(executionOf(ending))).toBeGreaterThan(0);
    expect(await unwatchedMs(executionOf(await sandboxOf(server, unseen)))).toBeGreaterThan(0);
    expect((await server.client.getTotals()).gaps).toMatchObject([{ engine: "engine", reason: "not-watching" }]);
  });
});
