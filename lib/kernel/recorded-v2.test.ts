import { describe, expect, it, vi } from "vitest";
import { recordedContainer, recordedHost, type KernelFiles } from "../../e2e/vm/fixtures";
import { LIMIT_NAMES, NO_LIMITS, type Limits, type Verdict } from "../contract";
import { diagnose } from "../docker/host/diagnose";
import { Sampler } from "../monitor/sampler";
import { hostEvidence, recordEvidence } from "../docker/evidence";
import { runtimeKind } from "../limits/runtime";
import { statsCounters, statsEvidence } from "../docker/stats";
import { Verifier } from "../monitor/verifier";
import { STRICT } from "../policy/strict";
import { HostSource } from "./host-source";
import { InsideFiles, parseShown } from "./inside";

// Every file here was recorded on a cgroup v2 host, by e2e/vm/record-fixtures.ts.
const disk = vi.hoisted(() => ({ files: {} as KernelFiles, clockMs: 0 }));
vi.mock("./files", () => {
  const read = (path: string) => disk.files[path] ?? null;
  const OpenFiles = class {
    read = read;
  };
  return { readKernelFile: read, OpenFiles, readKernelLink: () => null, kernelFolders: () => [] };
});
vi.spyOn(performance, "now").mockImplementation(() => disk.clockMs);

type CpuStats = { cpu_usage: { total_usage: number }; system_cpu_usage: number; online_cpus: number };

/** The containers were recorded with no limit on open files. */
const RECORDED = LIMIT_NAMES.filter((name) => name !== "openFiles");
const ALL: Limits = { ...STRICT.limits, cpuset: "0", io: { writeBps: 1024 * 1024 } };

function open(container: string, host: string, asked: Limits | null = ALL) {
  const fixture = recordedContainer(container);
  const reading = recordedHost(host);
  // Time passes, so that nothing is remembered of the last fixture's parent cgroups.
  Object.assign(disk, { files: fixture.files, clockMs: disk.clockMs + 60_000 });
  const diagnosed = diagnose(reading, "");
  const engine = { facts: reading.facts, evidenceOn: () => hostEvidence(reading.facts, diagnosed, "") };
  const verifier = new Verifier(
    { engine, host: () => diagnosed },
    diagnosed.name,
    asked && { by: "request", limits: asked },
  );
  verifier.set("record", recordEvidence(fixture.record));
  const source = HostSource.open(fixture.record.State.Pid, fixture.record.Id)!;
  return { ...fixture, verifier, source, product: reading.facts.product };
}

async function judged(from: "host" | "inside", ...args: Parameters<typeof open>): Promise<Verdict[]> {
  const { verifier, source, record, inside } = open(...args);
  const files = new InsideFiles(2, 1, runtimeKind(record.HostConfig.Runtime) === "plain");
  verifier.set("kernel", from === "host" ? (await source.evidence())! : files.evidence(parseShown(inside.split("\n"))));
  return verifier.verdicts();
}

const having = (verdicts: Verdict[], wanted: string) =>
  verdicts.filter(({ status }) => status === wanted).map(({ limit }) => limit);

/** Leaves out a verdict that fails by the engine's record alone. */
const fromEvidence = ({ effective }: Verdict) => effective.kind !== "unknown";

/** The sample between the two recorded moments, from the given sources. */
async function sample(container: string, host: string, sources: ("kernel" | "stats")[]) {
  const { moments, source, product } = open(container, host);
  const [sampler, start] = [new Sampler(), disk.clockMs];
  const samples = [];
  for (const { clockMs, counters, stats } of moments) {
    Object.assign(disk, { files: counters, clockMs: start + clockMs });
    const all = { kernel: await source.counters(), stats: statsCounters(stats, product) };
    samples.push(sampler.take(Object.fromEntries(sources.map((name) => [name, all[name]])), new Date()));
  }
  return samples[1]!;
}

describe.for(["system", "rootless", "podman"])("the %s engine", (engine) => {
  describe.for(["host", "inside"] as const)("read from %s", (from) => {
    it("enforces every limit on a container that has them", async () => {
      // Under --read-only, Podman adds scratch space with no size at /run and /var/tmp.
      const held = RECORDED.filter((name) => name !== "tmpfs" || engine !== "podman");
      expect(having(await judged(from, `${engine}-limited`, engine), "enforced")).toEqual(held);
    });

    it("enforces none on its twin that has none", async () => {
      expect(having(await judged(from, `${engine}-unlimited`, engine), "not-enforced")).toEqual(RECORDED);
    });

    it.for(["limited", "unlimited"])("flags nothing on the %s container when nothing is expected", async (kind) => {
      const verdicts = await judged(from, `${engine}-${kind}`, engine, null);
      expect(verdicts.filter(({ flagged, status }) => flagged || status === "unverified")).toEqual([]);
    });
  });

  it.for(["kernel", "stats"] as const)("reads eight loops at half a core from %s", async (source) => {
    const { cpuPercent, pids } = await sample(`${engine}-limited`, engine, [source]);
    expect(cpuPercent).toBeGreaterThan(40);
    expect(cpuPercent).toBeLessThan(60);
    expect(pids).toBe(17);
  });
});

it("reads Podman's stats as CPU time over wall time, where Docker's formula reads too high", async () => {
  const [first, last] = recordedContainer("podman-limited").moments.map(({ stats }) => stats.cpu_stats as CpuStats);
  const used = last!.cpu_usage.total_usage - first!.cpu_usage.total_usage;
  const byDocker = (100 * last!.online_cpus * used) / (last!.system_cpu_usage - first!.system_cpu_usage);
  const { cpuPercent } = await sample("podman-limited", "podman", ["stats"]);
  expect(cpuPercent).toBeCloseTo(50, -1);
  expect(byDocker).toBeGreaterThan(60);
});

describe("rootless Docker without the cpu controller", () => {
  it("has no CPU limit, for the reason that the host gives", async () => {
    const verdicts = await judged("host", "rootless-runaway", "rootless-undelegated", STRICT.limits);
    expect(having(verdicts, "not-enforced")).toEqual(["cpu"]);
    expect(verdicts[0]?.cause?.code).toBe("not-delegated");
  });

  it("shows the runaway that stats is blind to", async () => {
    const measure = (...sources: ("kernel" | "stats")[]) => sample("rootless-runaway", "rootless-undelegated", sources);
    expect((await measure("stats")).cpuPercent).toBeNull();
    const { cpuPercent, sources } = await measure("stats", "kernel");
    expect(cpuPercent).toBeGreaterThan(150);
    expect(sources).toEqual({ cpu: "kernel", memory: "stats", pids: "stats" });
  });
});

describe("a host booted with cgroup_disable=memory", () => {
  it.for(["host", "inside"] as const)("does not enforce memory, read from %s", async (from) => {
    const verdicts = await judged(from, "memory-disabled", "memory-disabled", { ...NO_LIMITS, memory: ALL.memory });
    expect(verdicts[1]).toMatchObject({ limit: "memory", status: "not-enforced", cause: { code: "disabled-at-boot" } });
  });

  it("has no memory reading, rather than 0 B", async () => {
    expect(await sample("memory-disabled", "memory-disabled", ["stats", "kernel"])).toMatchObject({
      memoryBytes: null,
    });
  });
});

describe("Docker's stats, as on a remote engine", () => {
  it.for([
    ["limited", "enforced"],
    ["unlimited", "not-enforced"],
  ])("show the memory and PID limits of the %s container as %s", ([kind, status]) => {
    const { verifier, moments } = open(`system-${kind}`, "system");
    verifier.set("stats", statsEvidence(moments[1]!.stats));
    const read = verifier.verdicts().filter(fromEvidence);
    expect(having(read, status!)).toEqual(["memory", "pids", "logs"]);
  });
});

describe("gVisor", () => {
  // It cannot start with a disk rate under the systemd driver, so neither container has one.
  const IN_CGROUP = ["cpu", "memory", "swap", "pids", "cpuset"];

  it("has its resource limits judged from the host's cgroup, and nothing from the runtime's own process", async () => {
    expect(having(await judged("host", "gvisor-limited", "system"), "enforced")).toEqual([...IN_CGROUP, "logs"]);
    const twin = (await judged("host", "gvisor-unlimited", "system")).filter(fromEvidence);
    expect(having(twin, "not-enforced")).toEqual([...IN_CGROUP, "io", "logs"]);
  });

  it("has only its isolation judged from inside", async () => {
    const verdicts = await judged("inside", "gvisor-limited", "system");
    expect(having(verdicts, "unverified")).toEqual(IN_CGROUP);
    expect(having(verdicts, "not-applicable")).toEqual(["noNewPrivileges", "seccomp"]);
    expect(having(verdicts, "enforced")).toEqual([
      "network",
      "readOnlyRoot",
      "tmpfs",
      "capabilities",
      "user",
      "logs",
      "hostAccess",
    ]);
    const twin = (await judged("inside", "gvisor-unlimited", "system")).filter(fromEvidence);
    expect(having(twin, "not-enforced")).toEqual(["readOnlyRoot", "tmpfs", "capabilities", "user", "logs"]);
  });
});
