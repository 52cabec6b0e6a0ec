import type { Counters } from "../kernel/counters";
import type { RawEvidence } from "../kernel/source";

/** The parts of a stats frame that are read. Docker leaves out many fields that are zero. */
export interface StatsFrame {
  read?: string;
  cpu_stats?: {
    cpu_usage?: { total_usage?: number };
    throttling_data?: { periods?: number; throttled_periods?: number; throttled_time?: number };
  };
  memory_stats?: {
    usage?: number;
    max_usage?: number;
    limit?: number;
    stats?: Partial<Record<`${"total_" | ""}${"inactive_file" | "active_file" | "shmem"}`, number>>;
  };
  blkio_stats?: { io_service_bytes_recursive?: { op: string; value: number }[] | null };
  networks?: Record<string, { rx_bytes: number; tx_bytes: number }>;
  pids_stats?: { current?: number; limit?: number };
}

const total = (figures: number[]): number | null => (figures.length > 0 ? figures.reduce((a, b) => a + b) : null);

/**
 * Null for the empty frame of a stopped container, which is dated year 1. A running container has used some CPU
 * and memory and has a process, so a zero means that stats is blind to that figure.
 */
export function statsCounters(frame: StatsFrame, product: "docker" | "podman"): Counters | null {
  const clockMs = Date.parse(frame.read ?? "");
  if (!(clockMs > 0)) return null;
  const cpuNs = frame.cpu_stats?.cpu_usage?.total_usage;
  // Podman's throttling figures are always zero.
  const throttling = cpuNs && product === "docker" ? (frame.cpu_stats?.throttling_data ?? {}) : null;
  const memory = frame.memory_stats;
  const disks = frame.blkio_stats?.io_service_bytes_recursive ?? [];
  const disk = (way: string): number | null =>
    total(disks.flatMap(({ op, value }) => (op.toLowerCase() === way ? value : [])));
  const networks = Object.values(frame.networks ?? {});
  return {
    clockMs,
    cpuMs: cpuNs ? cpuNs / 1e6 : null,
    periods: throttling && (throttling.periods ?? 0),
    throttledPeriods: throttling && (throttling.throttled_periods ?? 0),
    throttledMs: throttling && (throttling.throttled_time ?? 0) / 1e6,
    memoryBytes: memory?.usage || null,
    inactiveFileBytes: memory?.stats?.total_inactive_file ?? memory?.stats?.inactive_file ?? null,
    peakMemoryBytes: memory?.max_usage || null,
    pids: frame.pids_stats?.current || null,
    peakPids: null,
    oomKills: null,
    forksRefused: null,
    activeFileBytes: memory?.stats?.total_active_file ?? memory?.stats?.active_file ?? null,
    scratchBytes: memory?.stats?.total_shmem ?? memory?.stats?.shmem ?? null,
    diskReadBytes: disk("read"),
    diskWriteBytes: disk("write"),
    networkInBytes: total(networks.map(({ rx_bytes }) => rx_bytes)),
    networkOutBytes: total(networks.map(({ tx_bytes }) => tx_bytes)),
  };
}

/** The kernel's memory and PID limits, as Docker passes them on. Podman's only echo the request. */
export function statsEvidence({ memory_stats: memory, pids_stats: pids }: StatsFrame): RawEvidence[] {
  const item = (limit: string, raw: number | undefined): RawEvidence => {
    const text = raw && Number.isSafeInteger(raw) ? String(raw) : "max";
    return { key: `stats/${limit}`, source: "stats", path: `${limit}_stats.limit`, raw: text };
  };
  return [
    ...(memory?.usage && memory.limit ? [item("memory", memory.limit)] : []),
    ...(pids?.current ? [item("pids", pids.limit)] : []),
  ];
}
