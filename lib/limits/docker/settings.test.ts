import { expect, it } from "vitest";
import { LIMIT_NAMES, MIB, NO_LIMITS, type EngineFacts, type Limits } from "../../contract";
import { BARE_RECORD, ENGINE, EVERY_LIMIT, evidenceOf, record } from "../fixtures/evidence";
import { judge } from "../fixtures/judged";
import { settingsFor } from "./settings";

const settings = (limits: Limits, seccomp = "filtered") =>
  settingsFor({
    limits,
    engine: { product: "docker", seccomp } as EngineFacts,
    scratchPaths: ["/tmp", "/dev/shm"],
    disks: ["/dev/vda"],
  });

it.each(LIMIT_NAMES)("reads back the %s setting that it writes", (name) => {
  const { User, HostConfig } = settings(EVERY_LIMIT);
  const { recorded } = judge(
    name,
    null,
    evidenceOf(ENGINE, BARE_RECORD, record({ ...HostConfig, "Config.User": User })),
  );
  expect(recorded).toEqual({ kind: "value", value: name === "user" ? "uid 65534" : EVERY_LIMIT[name] });
});

it("asks for a filter by name only where the daemon has none by default", () => {
  expect(settings(EVERY_LIMIT).HostConfig.SecurityOpt).toEqual(["no-new-privileges"]);
  expect(settings(EVERY_LIMIT, "unconfined").HostConfig.SecurityOpt).toEqual(["no-new-privileges", "seccomp=builtin"]);
});

it("adds swap to memory, and lifts Docker's default when swap is lifted", () => {
  expect(settings({ ...NO_LIMITS, memory: 64 * MIB, swap: 16 * MIB }).HostConfig.MemorySwap).toBe(80 * MIB);
  expect(settings({ ...NO_LIMITS, memory: 64 * MIB }).HostConfig.MemorySwap).toBe(-1);
});
