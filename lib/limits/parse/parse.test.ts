import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseCeiling, parseCpuList, parseCpuQuota, parseKeyed } from "./cgroup";
import { parseMountinfo } from "./mountinfo";
import { parseInterfaces, parseRoutedInterfaces } from "./net";
import { statusField, uidInside } from "./status";

fc.configureGlobal({ seed: 1, numRuns: 200 });

const noise = fc.string({ unit: fc.constantFrom(..."0189 -,:\t\n\\/|.emax"), maxLength: 60, size: "max" });

describe("cgroup files", () => {
  it.each(["max\n", "-1", "9223372036854771712", "18446744073709551615"])("reads %j as no limit", (raw) => {
    expect(parseCeiling(raw)).toBe(Infinity);
  });

  it.each(["", " ", "-2", "1e3", "0x10", "1.5", "12 34", "maximum"])("makes no number of %j", (raw) => {
    expect(parseCeiling(raw)).toBeNull();
  });

  it("reads any count back, zero included", () => {
    fc.assert(fc.property(fc.maxSafeNat(), (count) => parseCeiling(`${count}\n`) === count));
  });

  it("finds a counter among names that contain one another", () => {
    const name = fc.constantFrom("oom", "oom_kill", "oom_kill_disable", "under_oom", "file", "inactive_file");
    fc.assert(
      fc.property(fc.dictionary(name, fc.nat()), name, (counters, wanted) => {
        const lines = Object.entries(counters).map((entry) => entry.join(" "));
        return parseKeyed(lines.join("\n"), wanted) === (counters[wanted] ?? null);
      }),
    );
  });

  it("reads a CPU list back, and refuses a backward or endless one", () => {
    const range = fc.tuple(fc.nat(4000), fc.nat(4000)).map(([first, more]) => [first, first + more]);
    fc.assert(
      fc.property(fc.array(range, { minLength: 1 }), (ranges) => {
        const list = ranges.map((bounds) => [...new Set(bounds)].join("-")).join(",");
        expect(parseCpuList(`${list}\n`)).toEqual(ranges);
      }),
    );
    for (const list of ["", "3-1", "0-99999999", "0,", "0,".repeat(9000) + "0"]) expect(parseCpuList(list)).toBeNull();
  });

  it("never makes NaN or a negative number of noise", () => {
    fc.assert(
      fc.property(noise, noise, (a, b) =>
        [parseCeiling(a), parseKeyed(a, "max"), parseCpuQuota(a, b)].every((number) => number === null || number >= 0),
      ),
    );
  });
});

describe("/proc files", () => {
  const escaped = (path: string): string =>
    path.replace(/[ \t\n\\]/g, (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`);

  it("reads a mount back, whatever its path and however many optional fields it has", () => {
    const optional = fc.subarray(["shared:1", "master:2", "unbindable"]);
    const source = fc.constantFrom("tmpfs", "", "-");
    fc.assert(
      fc.property(noise, optional, source, fc.boolean(), (name, fields, device, readOnly) => {
        const before = `36 35 0:1 / /${escaped(name)} ${readOnly ? "ro" : "rw"},errors=remount-ro`;
        const line = [before, ...fields, "-", "tmpfs", device, "rw,size=4k"].join(" ");
        const mount = {
          device: "0:1",
          source: device,
          root: "/",
          path: `/${name}`,
          readOnly,
          type: "tmpfs",
          superOptions: ["rw", "size=4k"],
          line,
        };
        expect(parseMountinfo(`${line}\n`)).toEqual([mount]);
      }),
    );
  });

  it("reads any interface name that Linux allows, and no heading", () => {
    fc.assert(
      fc.property(fc.array(fc.stringMatching(/^[!-.0-9;-~]{1,15}$/)), (names) => {
        const rows = names.map((name) => `${name.padStart(6)}:12345678 0 0`);
        expect(parseInterfaces(["Inter-| Receive", " face |bytes", ...rows].join("\n"))).toEqual(names);
      }),
    );
  });

  it("finds the interface of a route of either family", () => {
    const v4 = "Iface Destination Gateway Flags RefCnt Use Metric Mask\neth0 0 010011AC 3 0 0 0 0 0 0 0\n";
    expect(parseRoutedInterfaces(v4, "fe80 40 0 00 0 00000100 1 0 00000001     wg0\n")).toEqual(["eth0", "wg0"]);
  });

  it("cannot be given a status field by a program's name", () => {
    const raw = "Name:\tx\\nSeccomp:\t2\nSeccomp_filters:\t3\nSeccomp:\t0\n";
    expect(statusField(raw, "Seccomp")).toBe("0");
    expect(statusField(raw, "NoNewPrivs")).toBeNull();
  });

  it("maps every uid of a rootless container back", () => {
    const map = "         0       1000          1\n         1     100000      65536\n";
    fc.assert(fc.property(fc.nat(65_536), (uid) => uidInside(uid === 0 ? 1000 : 99_999 + uid, map) === uid));
  });

  it("gives only whole mounts and names from noise", () => {
    fc.assert(
      fc.property(noise, noise, (a, b) => {
        const names = [...parseInterfaces(a), ...parseRoutedInterfaces(a, b)];
        return names.every(Boolean) && parseMountinfo(a).every((mount) => mount.path && mount.type);
      }),
    );
  });
});
