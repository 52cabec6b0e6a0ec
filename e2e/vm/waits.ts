import type { Client } from "../../lib/client";
import { until } from "../../scripts/setup/until";
import type { Vm } from "./vm";

/** Asking more often would take the emulated guest's CPU from what is being waited for. */
const PACE = [300_000, 1000] as const;

export function untilReachable(client: Client, ...names: string[]): Promise<void> {
  const allAnswer = async (): Promise<boolean> => {
    const engines = await client.listEngines();
    return names.every((name) => engines.some((engine) => engine.name === name && engine.reachable));
  };
  return until(names.join(" and "), allAnswer, ...PACE);
}

/** Runs commands that restart an engine, and waits for the server's new connection to it. */
export async function restartEngineBy(vm: Vm, client: Client, engine: string, commands: string[]): Promise<void> {
  const since = async (): Promise<string | undefined> =>
    (await client.listEngines()).find(({ name }) => name === engine)?.since;
  const before = await since();
  await vm.run(`set -e\n${commands.join("\n")}`);
  await until(`the restart of ${engine}`, async () => (await since()) !== before, ...PACE);
  await untilReachable(client, engine);
}
