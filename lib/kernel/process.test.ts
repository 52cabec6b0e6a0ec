import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, it } from "vitest";
import { HostSource } from "./host-source";
import { hasEnded, parseProcessState, seesContainerFiles } from "./process";

const stat = (name: string, state = "S", flags = 0x400100): string =>
  `28060 (${name}) ${state} 28037 28060 28060 0 -1 ${flags} 1080 0 6 0 1 1 0 0 20 0 1 0 66167 2322432 326\n`;

it("reads the same state whatever the program calls itself", () => {
  const name = fc.string({ unit: fc.constantFrom(") ", "(", "Z ", "runc:[2:INIT]", "\n", "4 ") });
  fc.assert(
    fc.property(name, (chosen) => {
      expect(parseProcessState(stat(chosen))).toEqual({
        startTime: "66167",
        parentPid: 28037,
        exiting: false,
        starting: false,
      });
    }),
    { seed: 1 },
  );
});

it("knows a process that is exiting, or is still the runtime", () => {
  expect(parseProcessState(stat("sleep", "Z"))?.exiting).toBe(true);
  expect(parseProcessState(stat("sleep", "R", 0x400104))?.exiting).toBe(true);
  expect(parseProcessState(stat("crun", "S", 0x400140))?.starting).toBe(true);
  for (const cut of ["", "28060 (sleep", "28060 (sleep) S 1 2"]) expect(parseProcessState(cut)).toBeNull();
});

it("tells a process that has ended from one that lives", () => {
  expect([spawnSync("true").pid, 0, process.pid].map(hasEnded)).toEqual([true, true, false]);
});

it("knows a container's mounts by the files that the engine binds", () => {
  const hosts = "123 103 254:0 /var/lib/docker/containers/c3471f74/hosts /etc/hosts ro - ext4 /dev/vda rw";
  expect(seesContainerFiles(hosts, "c3471f74")).toBe(true);
  expect(seesContainerFiles(hosts, "0badc0de")).toBe(false);
  expect(seesContainerFiles("104 103 0:47 / /proc rw - proc proc rw")).toBe(false);
});

it("does not read a live process that only shares its number with a container's", () => {
  expect(HostSource.open(process.pid, "0badc0de".repeat(8))).toBeNull();
});
