import { stringify } from "yaml";
import { MIB, serviceId, shellQuote, type ServiceKey, type Suggestions } from "../contract";
import type { ServiceTracker } from "./service-tracker";
import { suggestLimits } from "./suggest-limits";

const PERIOD_MS = 7 * 24 * 3_600_000;
const MARK_STEP_MS = 60_000;

/** Memory comes with swap, or the engine would allow as much again of that, and refuse a limit above the old swap's. */
const SETTINGS = {
  cpu: [["cpus", "--cpus"]],
  memory: [
    ["mem_limit", "--memory"],
    ["memswap_limit", "--memory-swap"],
  ],
  pids: [["pids_limit", "--pids-limit"]],
} as const;

export function snippetsFor(
  items: Suggestions["items"],
  name: string,
  containers: string[],
): Pick<Suggestions, "compose" | "command"> {
  const settings = items.flatMap(({ limit, value }) =>
    value === null
      ? []
      : SETTINGS[limit].map(([key, flag]) => ({ key, flag, value: limit === "memory" ? `${value / MIB}m` : value })),
  );
  if (settings.length === 0) return { compose: null, command: null };
  const flags = settings.map(({ flag, value }) => `${flag} ${value}`).join(" ");
  return {
    compose: stringify({ services: { [name]: Object.fromEntries(settings.map(({ key, value }) => [key, value])) } }),
    command: containers.length > 0 ? `docker update ${flags} ${containers.map(shellQuote).join(" ")}` : null,
  };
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
  const { steps } = await history.steps(service, from, now, now);
  const items = suggestLimits(steps, await history.store.marks(service, MARK_STEP_MS, from, now + 1), now, hostCores);
  const running = tracker.containersOf(key).flatMap(({ run }) => run?.sandbox.identity.name ?? []);
  return {
    from: steps[0] ? new Date(steps[0].at).toISOString() : null,
    to: new Date(now).toISOString(),
    items,
    ...snippetsFor(items, key.name, running),
  };
}
