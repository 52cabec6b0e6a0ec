import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { MIB, type LimitName } from "../../lib/contract";
import { lacks, sharedEngine, TEST_IMAGE, type EngineKind, type LabEngine } from "../lab/engines";
import { limitsThatAre, sandboxOf, verdictOf } from "../lab/looking";
import { startServer, type LabServer } from "../lab/server";

const BROKEN: [EngineKind, LimitName[], string][] = [
  ["no-cpu", ["cpu"], "not-mounted-for-daemon"],
  ["no-memory-pids", ["memory", "pids"], "not-mounted-for-daemon"],
  ["rootless", ["cpu", "memory", "pids"], "no-cgroup-driver"],
];

describe.skipIf(lacks("lab"))("an engine that cannot enforce a limit", () => {
  const engines: Record<string, LabEngine> = {};
  let server: LabServer;

  beforeAll(async () => {
    for (const kind of ["no-cpu", "no-memory-pids", "rootless", "unconfined"] as const)
      engines[kind] = await sharedEngine(kind);
    server = await startServer({ engines });
  });
  afterAll(() => server.stop());

  it.each(BROKEN)("%s refuses strict code, naming %j", async (engine, limits, code) => {
    const execution = await server.client.run({ engine, code: "print('ran')" });
    expect(execution).toMatchObject({
      outcome: "refused",
      assurance: "not-run",
      stdout: "",
      startedAt: null,
      cause: { code },
    });
    expect(limitsThatAre(execution, "not-enforced").filter((name) => name !== "swap")).toEqual(limits);
    expect(execution.fix).not.toBeNull();
    expect(verdictOf(execution, "network").status).toBe("enforced");
  });

  it.each(BROKEN)("%s runs waived code, which stays flagged", async (engine, limits) => {
    const execution = await server.client.run({
      engine,
      image: TEST_IMAGE,
      code: "print('ran')",
      allowUnenforced: [...limits, "swap"],
    });
    expect(execution).toMatchObject({ outcome: "exited", stdout: "ran\n", assurance: "waived", flagged: true });
    for (const limit of limits) expect(verdictOf(execution, limit).status).toBe("not-enforced");
    expect((await server.client.listEvents(execution.id)).items[0]).toMatchObject({
      type: "waived",
      data: { by: "admin" },
    });
  });

  it("a waiver of one limit does not cover another", async () => {
    const { outcome, summary } = await server.client.run({
      engine: "no-memory-pids",
      code: "1",
      allowUnenforced: ["memory"],
    });
    expect([outcome, summary]).toEqual(["refused", expect.stringContaining("The process limit is not enforced.")]);
  });

  it("the flag is true: waived code passes the limit", async () => {
    const limits = { memory: "16m" };
    const request = { engine: "no-memory-pids", code: "print(len(b'x' * (48 << 20)))", limits };
    expect((await server.client.run({ ...request, allowUnenforced: ["memory", "pids"] })).stdout).toBe(`${48 * MIB}\n`);
  });

  it("rootless: inspect shows the limits, the kernel has none, and no shared figure is shown", async () => {
    const flags = ["--network", "none", "--cpus", "0.5", "--memory", "64m", "--pids-limit", "8"];
    const id = await engines.rootless!.run(...flags, TEST_IMAGE, "sleep", "60");
    const sandbox = await sandboxOf(server, id, ({ sample }) => sample !== null);
    expect(sandbox).toMatchObject({ flagged: true, sample: { cpuPercent: null, memoryBytes: null, pids: null } });
    expect(verdictOf(sandbox, "memory")).toMatchObject({
      status: "not-enforced",
      recorded: { kind: "value", value: 64 * MIB },
      cause: { code: "no-cgroup-driver" },
    });
    expect(limitsThatAre(sandbox, "not-enforced")).toEqual(expect.arrayContaining(["cpu", "memory", "pids"]));
  });

  it("the gauges come from the kernel where stats is blind", async () => {
    const id = await engines["no-cpu"]!.run(TEST_IMAGE, "timeout", "30", "sh", "-c", "while :; do :; done");
    const sandbox = await sandboxOf(server, id, ({ sample }) => (sample?.cpuPercent ?? 0) > 10);
    await engines["no-cpu"]!.docker("kill", id);
    expect(sandbox.sample?.sources).toEqual({ cpu: "kernel", memory: "kernel", pids: "kernel" });
  });

  it("a limit that was dropped without a trace reads as not set, with a warning", async () => {
    const id = await engines["no-memory-pids"]!.run("--memory", "64m", TEST_IMAGE, "sleep", "60");
    const verdict = verdictOf(await sandboxOf(server, id), "memory");
    expect(verdict).toMatchObject({
      status: "not-set",
      summary: expect.stringContaining("drops this limit without a trace"),
    });
  });

  it("a daemon-wide unconfined profile is no filter", async () => {
    const id = await engines.unconfined!.run(TEST_IMAGE, "sleep", "60");
    expect(await engines.unconfined!.docker("info", "--format", "{{.SecurityOptions}}")).toContain("seccomp");
    expect(verdictOf(await sandboxOf(server, id), "seccomp")).toMatchObject({
      status: "not-set",
      effective: { kind: "unlimited" },
    });

    // Docker takes the filter by name from 23 on. Before that the code must be refused, never run unfiltered.
    const execution = await server.client.run({ engine: "unconfined", command: "grep Seccomp: /proc/self/status" });
    const byName = parseInt(execution.engineFacts!.version) >= 23;
    expect([execution.outcome, execution.stdout]).toEqual(byName ? ["exited", "Seccomp:\t2\n"] : ["refused", ""]);
  });
});
