import { LIMIT_NAMES, type LimitName } from "../contract";
import type { Limit } from "./limit";

type Registry = { [N in LimitName]: Limit<N> };

async function load(name: LimitName): Promise<[LimitName, unknown]> {
  const file = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  const exported = (await import(`./each/${file}.ts`)) as Partial<Registry>;
  if (!exported[name]) throw new Error(`lib/limits/each/${file}.ts must export ${name}`);
  return [name, exported[name]];
}

/** Each limit's own file, found by its name. The list cannot import them, or browsers would load the code that judges. */
export const REGISTRY = Object.fromEntries(await Promise.all(LIMIT_NAMES.map(load))) as Registry;

function everyRead<K extends keyof Limit<LimitName>["reads"]>(kind: K): NonNullable<Limit<LimitName>["reads"][K]> {
  const reads = LIMIT_NAMES.flatMap((name): string[] => REGISTRY[name].reads[kind] ?? []);
  return [...new Set(reads)] as NonNullable<Limit<LimitName>["reads"][K]>;
}

/** All that must be read from the kernel to judge every limit. */
export const READS = { 1: everyRead("v1"), 2: everyRead("v2"), proc: everyRead("proc"), ulimits: everyRead("ulimits") };

export function inCgroup(name: LimitName): boolean {
  return REGISTRY[name].reads.v2 !== undefined;
}
