import { parseCeiling, parseKeyed } from "../limits/parse/cgroup";

/** What the kernel has counted for one container. Null where it has no count of the container's own. */
export interface Counters {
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
export const COUNTER_FILES: Record<CgroupVersion, string[]> = {
  1: ["cpuacct.usage", "memory.usage_in_bytes", "memory.max_usage_in_bytes", "memory.oom_control", ...SHARED_FILES],
  2: ["memory.current", "memory.peak", "memory.events", ...SHARED_FILES],
};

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
  const v1 = version === 1;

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
    inactiveFileBytes: keyed("memory.stat", v1 ? "total_inactive_file" : "inactive_file"),
    peakMemoryBytes: count(v1 ? "memory.max_usage_in_bytes" : "memory.peak"),
    pids: count("pids.current"),
    peakPids: count("pids.peak"),
    oomKills: keyed(v1 ? "memory.oom_control" : "memory.events", "oom_kill"),
    forksRefused: keyed("pids.events", "max"),
  };
}
