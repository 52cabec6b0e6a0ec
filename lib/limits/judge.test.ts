import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { LIMIT_NAMES, MIB } from "../contract";
import {
  BARE_RECORD,
  DEFAULT_CAPABILITIES,
  HOLDING,
  mounts,
  record,
  status,
  tmpfsAt,
  type Facts,
} from "./fixtures/evidence";
import { asked, expected, judged, observed } from "./fixtures/judged";
import { lost, ROOT } from "./fixtures/lost";
import { inCgroup, READS } from "./registry";

const holding = HOLDING[2];

const CGROUP_LIMITS = LIMIT_NAMES.filter(inCgroup);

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
    expect(observed(name, holding, lost(version)[name]).status).toBe(
      ["logs", "hostAccess"].includes(name) ? "not-set" : "not-enforced",
    );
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

  it("passes a disk rate only if it is on the disks that the container uses", () => {
    const using = (...lines: string[]) => ({ "proc/disks": lines.join("\n") });
    const [own, other] = ["rw 254:0=/dev/vda", "rw 254:16=/dev/vdb"];
    expect(observed("io", holding, using(other))).toMatchObject({
      status: "not-enforced",
      summary: expect.stringContaining("no rate on /dev/vdb"),
    });
    expect(observed("io", holding, using(own, other))).toMatchObject({ status: "not-set", flagged: false });
    expect(expected("io", holding, using(own, other)).status).toBe("not-enforced");
    expect(observed("io", holding, using(own, "ro 254:16=/dev/vdb")).status).toBe("enforced");
    expect(observed("io", holding, using("rw 253:0=/dev/dm-0 254:0=/dev/vda")).status).toBe("enforced");
  });

  it.each([undefined, "rw ?"])("needs a rate on all the host's disks when the container's read %j", (raw) => {
    const unread = [holding, mounts("rw"), { "proc/disks": raw }];
    const on = (Path: string) => record({ BlkioDeviceWriteBps: [{ Path, Rate: 10 * MIB }] });
    const [one, two] = [{ "host/disks": "/dev/vda" }, { "host/disks": "/dev/vda /dev/vdb" }];
    expect(expected("io", ...unread, one).status).toBe("enforced");
    expect(expected("io", ...unread, one, on("/dev/disk/by-id/virtio-a")).status).toBe("enforced");
    expect(expected("io", ...unread, one, on("/dev/loop0")).status).toBe("not-enforced");
    expect(expected("io", ...unread, two).summary).toContain("It has no rate on /dev/vdb.");
    expect(observed("io", ...unread, two).status).toBe("unverified");
  });

  it("holds a container to its own ask and to an expectation, and shows both", () => {
    const tighter = [holding, record({ Memory: 64 * MIB })];
    const kernel = (bytes: number) => ({ [`cgroup/${memoryFile}`]: String(bytes) });
    expect(expected("memory", ...tighter, kernel(64 * MIB))).toMatchObject({
      status: "enforced",
      askedBy: "container",
      asked: { value: 64 * MIB },
      expected: { value: 256 * MIB },
    });
    expect(expected("memory", ...tighter, kernel(128 * MIB)).summary).toMatch(/^Asked for 64 MiB, but/);
    const looser = [holding, record({ Memory: 512 * MIB }), kernel(512 * MIB)];
    expect(expected("memory", ...looser)).toMatchObject({
      flagged: true,
      summary: expect.stringMatching(/^Expected 256/),
    });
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

it("judges a huge CPU list without spelling it out", () => {
  const list = Array(8000).fill("0-8191").join(",");
  expect(asked("cpuset", holding, { "cgroup/cpuset.cpus.effective": list }).status).toBe("not-enforced");
});
