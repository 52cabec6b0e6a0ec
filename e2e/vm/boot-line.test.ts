import { beforeAll, describe, expect, it } from "vitest";
import type { Client } from "../../lib/client";
import { bootGuest } from "./boot-guest";
import { installApp, startGuestServer } from "./guest-app";
import { ALL_LIMITS, SLEEP } from "./loads";
import { exceptions, observe } from "./probes";
import type { Vm } from "./vm";
import { untilReachable } from "./waits";

let vm: Vm;
let client: Client;

beforeAll(async () => {
  vm = await bootGuest("cgroup_disable=memory");
  await installApp(vm);
  const server = await startGuestServer(vm, "pool: { size: 0 }");
  client = server.client;
  await untilReachable(client, "default");
  return () => server.stop().finally(() => vm.down());
});

describe("a host booted with cgroup_disable=memory, as a Raspberry Pi is", () => {
  it("refuses strict code, and names the word on the boot line", async () => {
    const refused = await client.run({ code: "print(6*7)" });
    expect(refused).toMatchObject({ outcome: "refused", cause: { code: "disabled-at-boot" } });
    expect(exceptions(refused)).toEqual({ memory: "not-enforced", cpuset: "not-set", io: "not-set" });
    expect(refused.fix?.summary).toContain("remove cgroup_disable=memory");
  });

  it("has no memory reading where docker stats says 0 B", async () => {
    const { id, containerId } = await observe(vm, client, "system", `${ALL_LIMITS} ${SLEEP}`);
    expect(await vm.docker("system", `stats --no-stream --format {{.MemUsage}} ${containerId}`)).toBe("0B / 0B");
    await expect.poll(async () => (await client.getSandbox(id)).sample).toMatchObject({ pids: 1, memoryBytes: null });
  });
});
