import { describe, expect, it } from "vitest";
import { MIB } from "../contract";
import {
  BARE_RECORD,
  DEFAULT_CAPABILITIES,
  HOLDING,
  interfaces,
  mounts,
  record,
  routeThrough,
  status,
  tmpfsAt,
} from "./fixtures/evidence";
import { asked, expected, observed } from "./fixtures/judged";

const holding = HOLDING[2];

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

  it("passes no-new-privileges that the daemon gives every process, unless the container turns it off", () => {
    const daemon = [holding, BARE_RECORD, { "engine/noNewPrivileges": "true" }];
    expect(expected("noNewPrivileges", ...daemon).status).toBe("enforced");
    const off = record({ SecurityOpt: ["no-new-privileges=false"] });
    expect(expected("noNewPrivileges", ...daemon, off).status).toBe("unverified");
  });

  it.each([
    ["user", { Uid: "0\t0\t0\t0" }],
    ["capabilities", { CapBnd: DEFAULT_CAPABILITIES }],
    ["noNewPrivileges", { NoNewPrivs: "0" }],
    ["seccomp", { Seccomp: "0" }],
  ] as const)("does not pass %s when one process of many lacks it", (name, change) => {
    const other = (fields: Record<string, string>) => status({ Name: "intruder", ...fields })["proc/status"];
    const worker = { "proc/status/1": other({ Uid: "33\t33\t33\t33" }) };
    for (const judged of [observed, expected, asked]) {
      expect(judged(name, holding, worker).status).toBe("enforced");
      expect(judged(name, holding, worker, { "proc/status/2": other(change) })).toMatchObject({
        status: "not-enforced",
        cause: { code: "other-process", message: expect.stringContaining('"intruder"') },
      });
    }
    expect(observed(name, holding, { "proc/processes": undefined }).summary).toContain(
      "Only its main process was read.",
    );
  });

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

  it("does not flag a mount with no size when no memory limit bounds it either", () => {
    const both = record({ Tmpfs: { "/tmp": "size=16m", "/run": "" }, Memory: 0 });
    expect(observed("tmpfs", holding, both, mounts("ro", scratch, tmpfsAt("/run", "rw")))).toMatchObject({
      status: "enforced",
      summary: expect.stringContaining("/run has no size"),
    });
  });

  it("judges scratch space that the record does not list as such", () => {
    const volume = (size: string) => [
      holding,
      record({ Tmpfs: null }),
      mounts("ro", tmpfsAt("/data", `rw,size=${size}`)),
    ];
    expect(expected("tmpfs", ...volume("8192k"))).toMatchObject({ status: "enforced", effective: { value: 8 * MIB } });
    expect(expected("tmpfs", ...volume("65536k")).flagged).toBe(true);
    const beside = mounts("ro", scratch, tmpfsAt("/data", "rw,size=65536k"));
    expect(asked("tmpfs", holding, beside).cause?.message).toBe("/data holds 64 MiB.");
  });

  it("counts /dev/shm when it was given a size, and names it otherwise", () => {
    const shm = (size: string) => mounts("ro", scratch, tmpfsAt("/dev/shm", `rw,size=${size}`));
    expect(expected("tmpfs", holding, record({ ShmSize: 64 * MIB }), shm("65536k"))).toMatchObject({
      status: "enforced",
      summary: expect.stringContaining("also has 64 MiB in /dev/shm"),
    });
    expect(expected("tmpfs", holding, record({ ShmSize: 128 * MIB }), shm("131072k")).flagged).toBe(true);
    expect(observed("tmpfs", holding, record({ ShmSize: MIB }), shm("131072k")).status).toBe("not-enforced");
  });

  it("follows an ask through a link in the image", () => {
    const linked = (size: string) => [
      holding,
      record({ Tmpfs: { "/tmp": "size=16m", "/var/lock": "size=1m" } }),
      mounts("ro", scratch, tmpfsAt("/run/lock", `rw,size=${size}`)),
    ];
    expect(observed("tmpfs", ...linked("1024k")).status).toBe("enforced");
    expect(observed("tmpfs", ...linked("8192k")).status).toBe("not-enforced");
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
