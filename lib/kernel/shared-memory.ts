import { parseCeiling, parseKeyed } from "../limits/parse/cgroup";
import type { CgroupPlaces } from "./cgroup-place";
import type { Counters } from "./counters";
import { readKernelFile } from "./files";
import { readShared } from "./shared-reads";

/**
 * The tightest memory ceiling above a container. A parent outlives the container's own cgroup, so its count still tells,
 * after a kill, whose ceiling was met.
 */
export function sharedMemory({ version, of }: CgroupPlaces): Counters["sharedMemory"] {
  const file = version === 1 ? "memory.limit_in_bytes" : "memory.max";
  let tightest = { folder: "", limitBytes: Infinity };
  for (const folder of of(file)?.above ?? []) {
    const limitBytes = parseCeiling(readShared(`${folder}/${file}`) ?? "") ?? Infinity;
    if (limitBytes < tightest.limitBytes) tightest = { folder, limitBytes };
  }
  const { folder, limitBytes } = tightest;
  if (limitBytes === Infinity) return undefined;

  const read = (name: string): string => readKernelFile(`${folder}/${name}`) ?? "";
  const hits =
    version === 1
      ? Number(read("memory.failcnt")) + Number(read("memory.memsw.failcnt"))
      : (parseKeyed(read("memory.events.local"), "oom") ?? 0);
  return { limitBytes, hits };
}
