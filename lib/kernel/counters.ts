import { parseCeiling, parseKeyed } from "../limits/parse/cgroup";

/** Figures that many hosts do not have, and that no verdict rests on. */
export interface OptionalCounters {
  activeFileBytes?: number | null;
  /** What its tmpfs mounts and shared memory hold. */
  scratchBytes?: number | null;
  diskReadBytes?: number | null;
  diskWriteBytes?: number | null;
  networkInBytes?: number | null;
  networkOutBytes?: number | null;
  /** How long some process of it has waited for each resource. */
  cpuStallMs?: number | null;
  memoryStallMs?: number | null;
  ioStallMs?: number | null;
}

/** What the kernel has counted for one container. Null where it has no count of the container's own. */
export interface Counters extends OptionalCounters {
  /** A monotonic time in milliseconds, for rates. */
  clockMs: number;
  cpuMs: number | null;
  periods: number | null;
  throttledPeriods: number | null;
  throttledMs: number | null;
  /** All that is charged, file cache included. */
  memoryBytes: number | null;
  inactiveFileBytes: number | null;
  peakMemoryBytes: number | null;
  pids: number | null;
  peakPids: number | null;
  oomKills: number | null;
  forksRefused: number | null;
  /** The tightest memory ceiling of a parent cgroup, and a count that grows whenever that ceiling is met. */
  sharedMemory?: { limitBytes: number; hits: number };
}

export type CgroupVersion = 1 | 2;

const SHARED_FILES = ["cpu.stat", "memory.stat", "pids.current", "pids.peak", "pids.events"];
const V1_DISK_FILE = "blkio.throttle.io_service_bytes_recursive";
export const COUNTER_FILES: Record<CgroupVersion, string[]> = {
  1: [
    "cpuacct.usage",
    "memory.usage_in_bytes",
    "memory.max_usage_in_bytes",
    "memory.oom_control",
    V1_DISK_FILE,
    ...SHARED_FILES,
  ],
  2: [
    "memory.current",
    "memory.peak",
    "memory.events",
    "io.stat",
    "cpu.pressure",
    "memory.pressure",
    "io.pressure",
    ...SHARED_FILES,
  ],
};

/** Null if the pattern's one group matches nowhere. */
function sumOf(text: string, pattern: RegExp): number | null {
  const found = [...text.matchAll(pattern)];
  return found.length === 0 ? null : found.reduce((sum, [, digits]) => sum + Number(digits), 0);
}

function diskCounters(version: CgroupVersion, read: (file: string) => string | null): OptionalCounters {
  if (version === 1) {
    // Many kernels count a disk here only once some cgroup has a limit on it, so an empty list is no zero.
    const text = read(V1_DISK_FILE) ?? "";
    return { diskReadBytes: sumOf(text, / Read (\d+)$/gm), diskWriteBytes: sumOf(text, / Write (\d+)$/gm) };
  }
  const text = read("io.stat");
  if (text === null) return {};
  return { diskReadBytes: sumOf(text, / rbytes=(\d+)/g) ?? 0, diskWriteBytes: sumOf(text, / wbytes=(\d+)/g) ?? 0 };
}

/** From a process's `net/dev`. Loopback is left out, as its traffic never leaves the container. */
export function networkCounters(text: string): OptionalCounters {
  const outward = text.replace(/^\s*lo:.*$/m, "");
  return {
    networkInBytes: sumOf(outward, /^.*: *(\d+)/gm),
    networkOutBytes: sumOf(outward, /^.*: *(?:\d+ +){8}(\d+)/gm),
  };
}

/** `read` gives a file of the container's own cgroup, or null. */
export function parseCounters(
  version: CgroupVersion,
  read: (file: string) => string | null,
  clockMs: number,
): Counters {
  const count = (file: string): number | null => {
    const value = parseCeiling(read(file) ?? "");
    return value === Infinity ? null : value;
  };
  const keyed = (file: string, name: string): number | null => parseKeyed(read(file) ?? "", name);
  const per = (value: number | null, divisor: number): number | null => (value === null ? null : value / divisor);
  const cpuStat = read("cpu.stat") ?? "";
  const memoryStat = read("memory.stat") ?? "";
  const v1 = version === 1;
  const memory = (name: string): number | null => parseKeyed(memoryStat, v1 ? `total_${name}` : name);
  const stallMs = (file: string): number | null =>
    v1 ? null : per(sumOf(read(file) ?? "", /^some .*total=(\d+)/gm), 1e3);

  return {
    clockMs,
    // Not count(): nanoseconds pass 2^53 after 104 core-days, where a limit would read as "unlimited".
    cpuMs: v1
      ? per(Number(/^\d+$/.exec(read("cpuacct.usage")?.trim() ?? "")?.[0]) || null, 1e6)
      : per(parseKeyed(cpuStat, "usage_usec"), 1e3),
    periods: parseKeyed(cpuStat, "nr_periods"),
    throttledPeriods: parseKeyed(cpuStat, "nr_throttled"),
    throttledMs: v1 ? per(parseKeyed(cpuStat, "throttled_time"), 1e6) : per(parseKeyed(cpuStat, "throttled_usec"), 1e3),
    memoryBytes: count(v1 ? "memory.usage_in_bytes" : "memory.current"),
    inactiveFileBytes: memory("inactive_file"),
    peakMemoryBytes: count(v1 ? "memory.max_usage_in_bytes" : "memory.peak"),
    pids: count("pids.current"),
    peakPids: count("pids.peak"),
    oomKills: keyed(v1 ? "memory.oom_control" : "memory.events", "oom_kill"),
    forksRefused: keyed("pids.events", "max"),
    activeFileBytes: memory("active_file"),
    scratchBytes: memory("shmem"),
    ...diskCounters(version, read),
    cpuStallMs: stallMs("cpu.pressure"),
    memoryStallMs: stallMs("memory.pressure"),
    ioStallMs: stallMs("io.pressure"),
  };
}
