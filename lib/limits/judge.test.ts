import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { GIB, LIMIT_NAMES, MIB, verdictSchema, type Controller, type LimitName, type Verdict } from "../contract";
import {
  BARE_RECORD,
  DEFAULT_CAPABILITIES,
  ENGINE,
  EVERY_LIMIT,
  evidenceOf,
  HOLDING,
  interfaces,
  LIMITED_RECORD,
  mounts,
  record,
  routeThrough,
  status,
  tmpfsAt,
  V1_UNLIMITED,
  type Facts,
} from "./fixtures/evidence";
import { judge, judgeAgain } from "./judge";
import { inCgroup, limitsRefusedBy, READS } from "./registry";

const ROOT = "0\t0\t0\t0";
const CGROUP_LIMITS = LIMIT_NAMES.filter(inCgroup);

/** Every verdict in this file must also fit the contract, and follow from its own evidence once stored. */
function judged(name: LimitName, by: "request" | "expectation" | null, ...facts: Facts[]): Verdict {
  const verdict = judge(name, by && { by, value: EVERY_LIMIT[name] }, evidenceOf(...facts));
  expect(judgeAgain(verdictSchema.parse(JSON.parse(JSON.stringify(verdict))))).toEqual(verdict);
  return verdict;
}
const asked = (name: LimitName, ...facts: Facts[]) => judged(name, "request", ...facts);
const expected = (name: LimitName, ...facts: Facts[]) => judged(name, "expectation", ...facts);
const observed = (name: LimitName, ...facts: Facts[]) => judged(name, null, ...facts);

/** The one change that takes each limit away. But for the log, the record goes on showing it. */
function lost(version: 1 | 2): Record<LimitName, Facts> {
  const v1 = version === 1;
  return {
    cpu: v1 ? { "cgroup/cpu.cfs_quota_us": "-1" } : { "cgroup/cpu.max": "max 100000" },
    memory: v1 ? { "cgroup/memory.limit_in_bytes": V1_UNLIMITED } : { "cgroup/memory.max": "max" },
    swap: v1 ? { "cgroup/memory.memsw.limit_in_bytes": V1_UNLIMITED } : { "cgroup/memory.swap.max": "max" },
    pids: { "cgroup/pids.max": "max" },
    cpuset: { [v1 ? "cgroup/cpuset.effective_cpus" : "cgroup/cpuset.cpus.effective"]: "0-7" },
    io: { [v1 ? "cgroup/blkio.throttle.write_bps_device" : "cgroup/io.max"]: "" },
    network: interfaces("lo", "eth0"),
    readOnlyRoot: mounts("rw", tmpfsAt("/tmp", "rw,size=16384k")),
    tmpfs: mounts("ro", tmpfsAt("/tmp", "rw,size=131072k")),
    capabilities: status({ CapBnd: DEFAULT_CAPABILITIES }),
    noNewPrivileges: status({ NoNewPrivs: "0" }),
    seccomp: status({ Seccomp: "0" }),
    user: status({ Uid: ROOT }),
    logs: record({ LogConfig: { Type: "json-file", Config: {} } }),
  };
}

describe.each([1, 2] as const)("on cgroup v%i", (version) => {
  const holding = HOLDING[version];
  const memoryFile = version === 1 ? "memory.limit_in_bytes" : "memory.max";
  const quota = (us: number, period = 100_000, level = "cgroup"): Facts =>
    version === 1
      ? { [`${level}/cpu.cfs_quota_us`]: String(us), [`${level}/cpu.cfs_period_us`]: String(period) }
      : { [`${level}/cpu.max`]: `${us} ${period}` };
  const swapOf = (bytes: number): Facts =>
    version === 1
      ? { "cgroup/memory.memsw.limit_in_bytes": String(256 * MIB + bytes) }
      : { "cgroup/memory.swap.max": String(bytes) };

  it.each(LIMIT_NAMES)("%s is enforced, and not once it is lost", (name) => {
    for (const by of ["request", "expectation", null] as const) {
      expect(judged(name, by, holding)).toMatchObject({ status: "enforced", flagged: false, cause: null });
    }
    const twin = asked(name, holding, lost(version)[name]);
    expect(twin).toMatchObject({ status: "not-enforced", flagged: true, everNotEnforced: true });
    expect(twin.cause?.code).toBe(name === "logs" ? "record-differs" : "kernel-differs");
    expect(expected(name, holding, lost(version)[name]).flagged).toBe(true);
    expect(observed(name, holding, lost(version)[name]).status).toBe(name === "logs" ? "not-set" : "not-enforced");
  });

  it.each(LIMIT_NAMES)("losing %s flags no other limit", (name) => {
    const flagged = LIMIT_NAMES.filter((other) => asked(other, holding, lost(version)[name]).flagged);
    expect(flagged).toEqual([name]);
  });

  it.each(CGROUP_LIMITS)("%s is not enforced when its controller's files do not exist", (name) => {
    const absent = Object.fromEntries(READS[version].map((file) => [`cgroup/${file}`, null]));
    expect(asked(name, holding, absent)).toMatchObject({ status: "not-enforced", effective: { kind: "unlimited" } });
  });

  it("stays quiet about a container with no limits, unless they are expected", () => {
    const open = [holding, BARE_RECORD, ...Object.values(lost(version)), mounts("rw")];
    open.push(status({ Uid: ROOT, CapBnd: DEFAULT_CAPABILITIES, NoNewPrivs: "0" }));
    for (const name of LIMIT_NAMES.filter((limit) => limit !== "seccomp")) {
      expect(observed(name, ...open), name).toMatchObject({ status: "not-set", flagged: false });
      expect(expected(name, ...open), name).toMatchObject({ status: "not-set", flagged: true });
    }
    expect(observed("cpu", ...open).summary).toBe("Not set. It may use all 8 cores.");
  });

  it("takes a stricter value, and no looser one", () => {
    expect(asked("cpu", holding, quota(25_000)).status).toBe("enforced");
    expect(asked("cpu", holding, quota(50_500)).status).toBe("not-enforced");
    expect(asked("memory", holding, { [`cgroup/${memoryFile}`]: String(257 * MIB) }).status).toBe("not-enforced");
    expect(asked("pids", holding, { "cgroup/pids.max": "65" }).status).toBe("not-enforced");
    expect(asked("swap", holding, swapOf(MIB)).status).toBe("not-enforced");
  });

  it("allows for systemd's rounding of a quota", () => {
    const third = record({ NanoCpus: 333e6 });
    expect(observed("cpu", holding, third, quota(34_000)).status).toBe("enforced");
    expect(observed("cpu", holding, third, quota(35_000)).status).toBe("not-enforced");
    expect(observed("cpu", holding, record({ NanoCpus: 7e7 }), quota(7000)).status).toBe("enforced");
  });

  it("shows a quota and a period as cores", () => {
    const flags = record({ NanoCpus: 0, CpuQuota: 25_000, CpuPeriod: 50_000 });
    const half = { kind: "value", value: 0.5 };
    const verdict = observed("cpu", holding, flags, quota(25_000, 50_000));
    expect(verdict).toMatchObject({ status: "enforced", unit: "cores", asked: half, recorded: half, effective: half });
    expect(observed("cpu", holding, flags, quota(50_000, 50_000)).status).toBe("not-enforced");
  });

  it("counts a parent's ceiling, and names it", () => {
    const unlimited = lost(version).cpu;
    expect(asked("cpu", holding, unlimited, quota(20_000, 50_000, "above/2")).effective).toMatchObject({ value: 0.4 });
    const loose = asked("cpu", holding, unlimited, quota(200_000, 100_000, "above/1"));
    expect(loose.status).toBe("not-enforced");
    expect(loose.summary).toContain("2 cores. A parent cgroup");
  });

  it("gives as much swap as memory when only -m was passed", () => {
    const onlyMemory = [holding, record({ MemorySwap: 512 * MIB }), swapOf(256 * MIB)];
    expect(observed("swap", ...onlyMemory).summary).toBe("It gets 256 MiB of swap beyond its memory limit.");
    expect(expected("swap", ...onlyMemory).status).toBe("not-enforced");
    expect(expected("swap", ...onlyMemory, { "host/swap": "0" })).toMatchObject({
      status: "enforced",
      summary: "The host has no swap. If it had, this could use 256 MiB of it.",
    });
  });

  it("does not take a parent's lower memory limit for swap", () => {
    expect(asked("swap", holding, { [`above/1/${memoryFile}`]: String(128 * MIB) }).status).toBe("enforced");
  });

  it("says what bounds a tmpfs that has no size, or more than the memory limit", () => {
    const unsized = [holding, record({ Tmpfs: { "/tmp": "" } }), mounts("ro", tmpfsAt("/tmp", "rw"))];
    const oversized = [
      holding,
      record({ Tmpfs: { "/tmp": "size=1g" } }),
      mounts("ro", tmpfsAt("/tmp", "size=1048576k")),
    ];
    const bound = "Only its 256 MiB of memory and swap bounds /tmp, so filling it ends in an OOM kill.";
    expect(observed("tmpfs", ...unsized)).toMatchObject({ status: "not-set", summary: expect.stringContaining(bound) });
    expect(observed("tmpfs", ...oversized)).toMatchObject({
      status: "enforced",
      summary: expect.stringContaining(bound),
    });
    expect(observed("tmpfs", ...unsized, swapOf(256 * MIB)).effective).toEqual({ kind: "value", value: 512 * MIB });
    expect(observed("tmpfs", ...unsized, lost(version).swap).effective).toEqual({ kind: "unlimited" });
    expect(observed("tmpfs", ...unsized, record({ Memory: 0 })).summary).toContain("half of the host's memory");
  });

  it("needs a disk rate on every disk that the record names", () => {
    const rules = ["/dev/vda", "/dev/vdb"].map((Path) => ({ Path, Rate: 10 * MIB }));
    expect(asked("io", holding, record({ BlkioDeviceWriteBps: rules })).status).toBe("not-enforced");
    expect(asked("io", holding).summary.includes("only direct and synchronous writes")).toBe(version === 1);
  });

  it("does not let a rate on one device meet an expectation for the host's other disks", () => {
    const on = (Path: string) => record({ BlkioDeviceWriteBps: [{ Path, Rate: 10 * MIB }] });
    const [one, two] = [{ "host/disks": "/dev/vda" }, { "host/disks": "/dev/vda /dev/vdb" }];
    expect(expected("io", holding, one).status).toBe("enforced");
    expect(expected("io", holding, one, on("/dev/disk/by-id/virtio-a")).status).toBe("enforced");
    expect(expected("io", holding, one, on("/dev/loop0")).status).toBe("not-enforced");
    expect(expected("io", holding, two).summary).toContain("It has no rate on /dev/vdb.");
    expect(observed("io", holding, two).status).toBe("enforced");
  });

  it("never throws on nonsense from the kernel, and always follows from its own evidence", () => {
    const keys = Object.keys(holding).filter((key) => /^(cgroup|proc)\//.test(key));
    const spliced = (key: string) =>
      fc
        .tuple(fc.nat(400), fc.nat(8), fc.string({ unit: fc.constantFrom(..."09-, :\n\\=max") }))
        .map(([at, cut, text]) => {
          const raw = holding[key] ?? "";
          return raw.slice(0, at % (raw.length + 1)) + text + raw.slice((at % (raw.length + 1)) + cut);
        });
    const damage = fc.record(
      Object.fromEntries(keys.map((key) => [key, fc.oneof(spliced(key), fc.constantFrom(null, undefined))])),
      { requiredKeys: [] },
    );
    const by = fc.constantFrom("request" as const, "expectation" as const, null);
    fc.assert(
      fc.property(damage, by, (facts, asker) => LIMIT_NAMES.forEach((name) => judged(name, asker, holding, facts))),
      { seed: version, numRuns: 60 },
    );
  });

  it.each(["", "nonsense", null, undefined])("passes nothing when every kernel file reads %j", (raw) => {
    const keys = Object.keys(holding).filter((key) => /^(cgroup|proc)\//.test(key));
    const unreadable = Object.fromEntries(keys.map((key) => [key, raw]));
    expect(LIMIT_NAMES.filter((name) => asked(name, holding, unreadable).status === "enforced")).toEqual(["logs"]);
  });
});

const holding = HOLDING[2];
const remote = [ENGINE, LIMITED_RECORD, { unavailable: "other-host" }];

describe("without the kernel's files", () => {
  it("takes the record's word for the log alone", () => {
    const others = LIMIT_NAMES.filter((name) => name !== "logs").map((name) => observed(name, ...remote));
    for (const verdict of others)
      expect(verdict).toMatchObject({ status: "unverified", cause: { code: "other-host" } });
    expect(observed("logs", ...remote).status).toBe("enforced");
  });

  it("flags a record that is looser than the ask", () => {
    expect(expected("cpu", ...remote, record({ NanoCpus: 4e9 }))).toMatchObject({
      status: "not-enforced",
      summary: "Asked for 0.5 cores, but that is not enforced. Its record says 4 cores.",
    });
    expect(asked("pids", ...remote, record({ PidsLimit: null })).status).toBe("not-enforced");
  });

  it("reads memory and PID limits from Docker's stats", () => {
    const stats = { "stats/memory": String(256 * MIB), "stats/pids": "64" };
    const none = { "stats/memory": String(16 * GIB), "stats/pids": "18446744073709551615" };
    for (const name of ["memory", "pids"] as const) {
      expect(observed(name, ...remote, stats).status).toBe("enforced");
      expect(observed(name, ...remote, none)).toMatchObject({
        status: "not-enforced",
        effective: { kind: "unlimited" },
      });
    }
  });

  it.each(["memory", "pids"] as const)("does not pass %s from inside while stats show it lost", (name) => {
    const withStats = (raw: string) => {
      const items = evidenceOf(holding, { [`stats/${name}`]: raw });
      for (const [key, item] of items) if (key.startsWith("cgroup/")) items.set(key, { ...item, inside: true });
      const verdict = judge(name, null, items);
      expect(judgeAgain(verdict)).toEqual(verdict);
      return verdict.status;
    };
    expect(withStats(String(EVERY_LIMIT[name]))).toBe("enforced");
    expect(withStats(String(2 * EVERY_LIMIT[name]))).toBe("not-enforced");
    expect(withStats("max")).toBe("not-enforced");
  });

  it("raises no flag for a container that was gone before it was read", () => {
    for (const name of LIMIT_NAMES) {
      expect(expected(name, ENGINE, { unavailable: "ended-early" })).toMatchObject({
        status: "unverified",
        flagged: false,
        summary: "Unverified. It ended before it could be read.",
      });
    }
  });

  it.each(CGROUP_LIMITS)("knows that an engine with no cgroups does not enforce %s", (name) => {
    const verdict = observed(name, ...remote, { "engine/cgroupDriver": "none" });
    expect(verdict).toMatchObject({ status: "not-enforced", cause: { code: "no-cgroup-driver" } });
  });
});

describe("what the engine and the host say", () => {
  it.each([
    ["NanoCPUs can not be set, as your kernel does not support CPU CFS scheduler", ["cpu"]],
    ["Your kernel does not support memory limit capabilities or the cgroup is not mounted.", ["memory", "swap"]],
    ["Your kernel does not support swap limit capabilities. Memory limited without swap.", ["swap"]],
    ["Your kernel does not support PIDs limit capabilities", ["pids"]],
    ["Your kernel does not support BPS Block I/O write limit", ["io"]],
    ["crun: the requested cgroup controller `cpu` is not available", ["cpu"]],
    ["crun: the requested cgroup controller `cpuset` is not available", ["cpuset"]],
    ["No such image: python:3.12-alpine", []],
  ])("reads %j as a refusal of %j", (message, names) => {
    expect(limitsRefusedBy(message)).toEqual(names);
  });

  it("keeps a refused limit not enforced, though a parent's ceiling is as tight", () => {
    const verdict = asked("pids", holding, { "refusal/pids": "PIDs limit discarded." });
    expect(verdict).toMatchObject({ status: "not-enforced", cause: { code: "engine-refused" } });
  });

  it("lets the host's diagnosis explain a status, and never decide one", () => {
    const cause = { code: "not-delegated", message: "systemd has not delegated it." };
    const fault = { name: "cpu", status: "missing", cause, fix: null } as Controller;
    const ask = { by: "request", value: 0.5 } as const;
    expect(judge("cpu", ask, evidenceOf(holding), [fault])).toMatchObject({ status: "enforced", cause: null });
    expect(judge("cpu", ask, evidenceOf(holding, lost(2).cpu), [fault])).toMatchObject({
      status: "not-enforced",
      cause,
    });
  });

  it("does not ask for a limit that the request lifted", () => {
    const verdict = judge("pids", "lifted", evidenceOf(holding, record({ PidsLimit: 2048 }), lost(2).pids));
    expect(verdict).toMatchObject({ status: "not-set", flagged: false, askedBy: "request" });
    expect(judgeAgain(verdict)).toEqual(verdict);
  });
});

describe("behaviour", () => {
  it("overrules the kernel's files only past the noise", () => {
    expect(asked("cpu", holding, { "behaviour/cpu": "0.62" }).status).toBe("enforced");
    expect(asked("cpu", holding, { "behaviour/cpu": "1.9" }).cause?.code).toBe("limit-passed");
    expect(asked("memory", holding, { "behaviour/memory": String(258 * MIB) }).status).toBe("enforced");
    expect(asked("memory", holding, { "behaviour/memory": String(400 * MIB) }).cause?.code).toBe("limit-passed");
  });

  it("holds a PID count against the limit only when the kernel was not read", () => {
    expect(asked("pids", holding, { "behaviour/pids": "200" }).status).toBe("enforced");
    expect(asked("pids", ...remote, { "behaviour/pids": "71" }).status).toBe("unverified");
    expect(asked("pids", ...remote, { "behaviour/pids": "200" }).status).toBe("not-enforced");
  });
});

describe("seccomp", () => {
  it("finds no filter on a daemon whose default is unconfined", () => {
    const daemon = { "engine/seccomp": "unconfined", ...status({ Seccomp: "0" }) };
    expect(observed("seccomp", holding, daemon).summary).toContain("No filter is in force");
    expect(asked("seccomp", holding, daemon).status).toBe("not-enforced");
    const byName = record({ SecurityOpt: ["seccomp=builtin"] });
    expect(asked("seccomp", holding, daemon, byName, status()).status).toBe("enforced");
  });

  it.each([
    { SecurityOpt: ["seccomp=unconfined"] },
    { SecurityOpt: ["seccomp:unconfined"] },
    { Privileged: true },
    { SecurityOpt: ["seccomp={}"] },
    { SecurityOpt: ['seccomp={"defaultAction":"SCMP_ACT_ALLOW"}'] },
    { SecurityOpt: ['seccomp={"defaultAction":"SCMP_ACT_LOG","syscalls":[{"action":"SCMP_ACT_ALLOW"}]}'] },
  ])("does not pass the filter that a process has under %j", (fields) => {
    expect(expected("seccomp", holding, record(fields))).toMatchObject({ status: "not-set", flagged: true });
  });

  it("passes a custom profile that blocks something", () => {
    const profile = { defaultAction: "SCMP_ACT_ALLOW", syscalls: [{ names: ["mount"], action: "SCMP_ACT_ERRNO" }] };
    const custom = record({ SecurityOpt: [`seccomp=${JSON.stringify(profile)}`] });
    expect(expected("seccomp", holding, custom).status).toBe("enforced");
  });

  it("does not apply under gVisor", () => {
    const gvisor = [holding, record({ Runtime: "runsc" }), status({ Seccomp: "0", NoNewPrivs: undefined })];
    expect(asked("seccomp", ...gvisor).status).toBe("not-applicable");
    expect(asked("noNewPrivileges", ...gvisor).status).toBe("not-applicable");
  });
});

describe("privileges", () => {
  it("sees that --user alone drops no capability", () => {
    const userOnly = [holding, record({ CapDrop: null }), status({ CapBnd: DEFAULT_CAPABILITIES })];
    expect(observed("capabilities", ...userOnly).summary).toContain("keeps 14 capabilities in its bounding set");
    expect(expected("capabilities", ...userOnly).flagged).toBe(true);
  });

  it("counts inheritable capabilities, and --privileged", () => {
    expect(asked("capabilities", holding, status({ CapInh: "0000000000200000" })).effective).toEqual({
      kind: "value",
      value: ["SYS_ADMIN"],
    });
    expect(observed("capabilities", holding, record({ Privileged: true })).cause?.code).toBe("privileged");
  });

  it("holds a container to the capabilities that it dropped, however they are spelled", () => {
    const flags = record({ CapDrop: ["cap_net_raw"], CapAdd: ["NET_ADMIN"] });
    expect(observed("capabilities", holding, flags, status({ CapBnd: "00000000a80415fb" })).status).toBe("enforced");
    expect(observed("capabilities", holding, flags, status({ CapBnd: "00000000a80435fb" })).status).toBe(
      "not-enforced",
    );
  });

  it.each(["user", "capabilities", "noNewPrivileges"] as const)(
    "does not pass %s that a program gave itself",
    (name) => {
      const verdict = expected(name, holding, BARE_RECORD);
      expect(verdict).toMatchObject({ status: "unverified", flagged: false, cause: { code: "first-process-only" } });
    },
  );

  it("reads no-new-privileges=false as not set", () => {
    const off = record({ SecurityOpt: ["no-new-privileges=false"] });
    expect(observed("noNewPrivileges", holding, off, status({ NoNewPrivs: "0" })).status).toBe("not-set");
  });

  it("finds root behind a user namespace, a user's name or a saved uid", () => {
    const rootless = { "proc/uid_map": "0 1000 1\n1 100000 65536" };
    const as = (uid: number) => status({ Uid: Array(4).fill(uid).join("\t") });
    expect(asked("user", holding, rootless, as(1000)).status).toBe("not-enforced");
    expect(asked("user", holding, rootless, as(165_533)).summary).toBe("It runs as uid 65534, not as root.");
    expect(observed("user", holding, record({ "Config.User": "toor" }), as(0)).status).toBe("not-enforced");
    expect(asked("user", holding, status({ Uid: "1000\t1000\t0\t1000" })).status).toBe("not-enforced");
  });

  it("does not pass a uid that it cannot map", () => {
    expect(asked("user", holding, { "proc/uid_map": undefined }).status).toBe("unverified");
    expect(asked("user", holding, { "proc/uid_map": "0 4294967295 4294967295" }).status).toBe("unverified");
  });
});

describe("network", () => {
  it("passes idle tunnel devices, until one has a route", () => {
    const tunnels = interfaces("lo", "sit0", "tunl0", "ip6tnl0", "gretap0");
    expect(asked("network", holding, tunnels).status).toBe("enforced");
    expect(asked("network", holding, tunnels, routeThrough("sit0")).status).toBe("not-enforced");
  });

  it("does not take an internal network, which has no gateway, for none", () => {
    const internal = [holding, record({ NetworkMode: "backend" }), interfaces("lo", "eth0"), routeThrough("eth0")];
    expect(expected("network", ...internal)).toMatchObject({ flagged: true, summary: expect.stringContaining("eth0") });
  });

  it.each(["host", "container:c347"])("does not take the loopback of %s for no network", (NetworkMode) => {
    expect(expected("network", holding, record({ NetworkMode }))).toMatchObject({
      flagged: true,
      summary: expect.stringContaining("whatever listens on its loopback"),
    });
  });

  it("sees an interface whatever its name", () => {
    expect(asked("network", holding, interfaces("lo", "a|b")).status).toBe("not-enforced");
  });
});

describe("mounts", () => {
  const scratch = tmpfsAt("/tmp", "rw,size=16384k");

  it("names a volume under a read-only root, and allows none in a sandbox of its own", () => {
    const volume = mounts("ro", scratch, "130 103 254:0 /volumes/a/_data /my\\040data rw,relatime - ext4 /dev/vda rw");
    expect(observed("readOnlyRoot", holding, volume)).toMatchObject({
      status: "enforced",
      summary: expect.stringContaining("can still write to /my data"),
    });
    expect(asked("readOnlyRoot", holding, volume).cause?.code).toBe("writable-mount");
  });

  it("does not take lxcfs for a place to write", () => {
    const lxcfs = mounts("ro", scratch, "131 104 0:60 /proc/cpuinfo /proc/cpuinfo rw - fuse.lxcfs lxcfs rw");
    expect(asked("readOnlyRoot", holding, lxcfs).status).toBe("enforced");
  });

  it("does not let a small tmpfs vouch for one that has no size", () => {
    const both = [
      holding,
      record({ Tmpfs: { "/tmp": "size=16m", "/run": "" } }),
      mounts("ro", scratch, tmpfsAt("/run", "rw")),
    ];
    expect(expected("tmpfs", ...both)).toMatchObject({
      status: "not-enforced",
      cause: { message: "/run has no size." },
    });
    expect(observed("tmpfs", ...both)).toMatchObject({ status: "enforced", summary: expect.stringContaining("/run") });
  });

  it("judges the mount that is on top", () => {
    const covered = mounts("ro", scratch, "132 120 254:0 /x /tmp rw - ext4 /dev/vda rw");
    expect(asked("tmpfs", holding, covered).status).toBe("unverified");
  });
});

describe("logs", () => {
  it.each([
    [
      { Type: "json-file", Config: { "max-size": "10m", "max-file": "3" } },
      { kind: "value", value: 30e6 },
    ],
    [
      { Type: "local", Config: {} },
      { kind: "value", value: 100 * MIB },
    ],
    [{ Type: "json-file", Config: { "max-size": "-1" } }, { kind: "unlimited" }],
    [{ Type: "journald", Config: null }, { kind: "unlimited" }],
  ])("reads %j", (LogConfig, reading) => {
    expect(observed("logs", holding, record({ LogConfig })).effective).toEqual(reading);
  });
});

it("judges a huge CPU list without spelling it out", () => {
  const list = Array(8000).fill("0-8191").join(",");
  expect(asked("cpuset", holding, { "cgroup/cpuset.cpus.effective": list }).status).toBe("not-enforced");
});
