import { stringify } from "yaml";
import { MIB, serviceId, type Limits, type ServiceKey, type Suggestions } from "../contract";
import type { ServiceTracker } from "./service-tracker";
import { suggestLimits } from "./suggest-limits";

const PERIOD_MS = 7 * 24 * 3_600_000;

type Suggested = Partial<Pick<Limits, "cpu" | "memory" | "pids">>;

/** `now` are the limits that the service has. Its swap stays as it is, which by default is as much again as its memory. */
export function composeFragment(
  name: string,
  { cpu, memory, pids }: Suggested,
  now?: Pick<Limits, "memory" | "swap">,
): string {
  const size = (bytes: number): string => `${Math.ceil(bytes / MIB)}m`;
  const swap = now?.swap === now?.memory ? null : now?.swap;
  const settings = {
    cpus: cpu,
    mem_limit: memory && size(memory),
    memswap_limit: memory && swap != null ? size(memory + swap) : undefined,
    pids_limit: pids,
  };
  return stringify({ services: { [name]: settings } }, { version: "1.1" });
}

/** Suggested limits from the last week of a service's history. */
export async function suggestionsFor(
  tracker: ServiceTracker,
  key: ServiceKey,
  hostCores?: number,
): Promise<Suggestions> {
  const { history } = tracker;
  const [service, now] = [serviceId(key), Date.now()];
  await history.write(false);
  // Read again from its start, a young service's history comes in finer steps.
  const [first] = (await history.steps(service, now - PERIOD_MS, now, now)).steps;
  const from = first?.at ?? now - PERIOD_MS;
  const { steps, stepMs } = await history.steps(service, from, now, now);
  const items = suggestLimits(steps, await history.store.marks(service, stepMs, from, now + 1), now, hostCores);
  const running = tracker.containersOf(key).flatMap(({ run }) => run?.sandbox ?? []);
  const values: Suggested = Object.fromEntries(
    items.flatMap(({ limit, value }) => (value === null ? [] : [[limit, value]])),
  );
  const hasAny = Object.keys(values).length > 0;
  return {
    from: steps[0] ? new Date(steps[0].at).toISOString() : null,
    to: new Date(now).toISOString(),
    items,
    compose: hasAny ? composeFragment(key.name, values, running[0]?.limits) : null,
    command: (hasAny && running.flatMap((sandbox) => sandbox.updateCommand(values) ?? []).join("\n")) || null,
  };
}
