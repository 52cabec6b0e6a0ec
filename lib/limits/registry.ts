import { LIMIT_NAMES, type LimitName } from "../contract";
import { capabilities } from "./each/capabilities";
import { cpu } from "./each/cpu";
import { cpuset } from "./each/cpuset";
import { hostAccess } from "./each/host-access";
import { io } from "./each/io";
import { logs } from "./each/logs";
import { memory } from "./each/memory";
import { network } from "./each/network";
import { noNewPrivileges } from "./each/no-new-privileges";
import { openFiles } from "./each/open-files";
import { pids } from "./each/pids";
import { readOnlyRoot } from "./each/read-only-root";
import { seccomp } from "./each/seccomp";
import { swap } from "./each/swap";
import { tmpfs } from "./each/tmpfs";
import { user } from "./each/user";
import type { Limit } from "./limit";

export const REGISTRY: { [N in LimitName]: Limit<N> } = {
  cpu,
  memory,
  swap,
  pids,
  cpuset,
  io,
  network,
  readOnlyRoot,
  tmpfs,
  capabilities,
  noNewPrivileges,
  seccomp,
  user,
  logs,
  hostAccess,
  openFiles,
};

function everyRead<K extends keyof Limit<LimitName>["reads"]>(kind: K): NonNullable<Limit<LimitName>["reads"][K]> {
  const reads = LIMIT_NAMES.flatMap((name): string[] => REGISTRY[name].reads[kind] ?? []);
  return [...new Set(reads)] as NonNullable<Limit<LimitName>["reads"][K]>;
}

/** All that must be read from the kernel to judge every limit. */
export const READS = { 1: everyRead("v1"), 2: everyRead("v2"), proc: everyRead("proc"), ulimits: everyRead("ulimits") };

export function inCgroup(name: LimitName): boolean {
  return REGISTRY[name].reads.v2 !== undefined;
}
