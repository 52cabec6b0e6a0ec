import { expect, onTestFinished } from "vitest";
import type { Client } from "../../lib/client";
import type { Controller, Sample, Sandbox, Verdict } from "../../lib/contract";
import type { GuestEngine, Vm } from "./vm";

/** The verdicts that are anything but `enforced`, by limit. */
export function exceptions({ verdicts }: { verdicts: Verdict[] }): Record<string, string> {
  const others = verdicts.filter(({ status }) => status !== "enforced");
  return Object.fromEntries(others.map(({ limit, status }) => [limit, status]));
}

/** Diagnoses the engine's host afresh. */
export async function controller(client: Client, engine: string, name: string): Promise<Controller | undefined> {
  return (await client.recheckEngine(engine)).hosts[0]?.controllers.find((each) => each.name === name);
}

/** Starts a container behind limitproof's back, for the length of one test, and waits until it is seen. */
export async function observe(vm: Vm, client: Client, engine: GuestEngine, flags: string): Promise<Sandbox> {
  const id = await vm.docker(engine, `run --detach ${flags}`);
  onTestFinished(async () => void (await vm.docker(engine, `rm --force ${id}`)));
  const find = async () => (await client.listSandboxes()).find(({ containerId }) => containerId === id);
  await expect.poll(find).toBeDefined();
  return (await find())!;
}

/** The median of the next eight readings, so that a stall of the emulator cannot decide it. */
export async function cpuPercent(client: Client, executionId: string): Promise<number> {
  const readings = async () =>
    (await client.listSamples(executionId)).items.flatMap((each: Sample) => each.cpuPercent ?? []);
  const before = (await readings()).length + 2;
  await expect.poll(async () => (await readings()).length).toBeGreaterThanOrEqual(before + 8);
  const median = (await readings()).slice(before, before + 8).sort((a, b) => a - b)[4]!;
  console.log(`The CPU gauge reads ${median}%.`);
  return median;
}
