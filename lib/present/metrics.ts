import {
  formatBytes,
  formatCores,
  MIB,
  limitsWith,
  type ActivityFigure,
  type LimitWith,
  type Sample,
  type Verdict,
  type VerdictStatus,
} from "../contract";

export type Metric = LimitWith<"gauged">;
export const METRIC_NAMES = limitsWith("gauged");

interface ChartInfo {
  title: string;
  color: string;
  format: (value: number) => string;
  /** An axis never ends below this, so that idle does not look saturated. */
  smallestTop: number;
}

interface MetricInfo extends ChartInfo {
  read: (sample: Sample) => number | null;
  formatLimit: (value: number) => string;
}

export function formatPercent(value: number): string {
  return `${value > 0 && value < 9.95 ? value.toFixed(1) : Math.round(value)}%`;
}

const formatCount = (value: number): string => value.toLocaleString("en-US");

export const METRICS: Record<Metric, MetricInfo> = {
  cpu: {
    title: "CPU",
    color: "var(--color-cpu)",
    read: (sample) => sample.cpuPercent,
    format: formatPercent,
    formatLimit: (percent) => formatCores(percent / 100),
    smallestTop: 100,
  },
  memory: {
    title: "Memory",
    color: "var(--color-memory)",
    read: (sample) => sample.memoryBytes,
    format: formatBytes,
    formatLimit: formatBytes,
    smallestTop: 64 * MIB,
  },
  pids: {
    title: "Processes",
    color: "var(--color-pids)",
    read: (sample) => sample.pids,
    format: formatCount,
    formatLimit: formatCount,
    smallestTop: 16,
  },
};

/** What is charted beside the metrics, on hosts that measure it. */
export type Activity = "disk" | "network" | "scratch" | "pressure";

interface ActivityInfo extends ChartInfo {
  note: string;
  series: Partial<Record<ActivityFigure, string>>;
}

const rate = { color: "var(--color-cpu)", format: (bytes: number): string => `${formatBytes(bytes)}/s` };

export const ACTIVITIES: Record<Activity, ActivityInfo> = {
  disk: {
    ...rate,
    title: "Disk",
    note: "To and from block devices",
    smallestTop: MIB,
    series: { diskReadBytesPerSecond: "read", diskWriteBytesPerSecond: "written" },
  },
  network: {
    ...rate,
    title: "Network",
    note: "Loopback is left out",
    smallestTop: MIB / 16,
    series: { networkInBytesPerSecond: "in", networkOutBytesPerSecond: "out" },
  },
  scratch: {
    title: "Scratch space",
    note: "In tmpfs and shared memory, which count as memory",
    color: "var(--color-memory)",
    format: formatBytes,
    smallestTop: 16 * MIB,
    series: { scratchBytes: "used" },
  },
  pressure: {
    title: "Pressure",
    note: "Share of time in which a process waited",
    color: "var(--color-cpu)",
    format: formatPercent,
    smallestTop: 20,
    series: { cpuPressurePercent: "CPU", memoryPressurePercent: "memory", ioPressurePercent: "disk" },
  },
};

export type Charted = Metric | Activity;
export const CHARTS: Record<Charted, ChartInfo> = { ...METRICS, ...ACTIVITIES };

/** A limit in its metric's unit, so percent for CPU. */
export interface MetricLimit {
  value: number | null;
  status: VerdictStatus;
  flagged: boolean;
}

/** What the kernel holds if the limit is enforced, and otherwise what was wanted. */
export function metricLimit(verdicts: readonly Verdict[], metric: Metric): MetricLimit {
  const verdict = verdicts.find(({ limit }) => limit === metric);
  if (!verdict) return { value: null, status: "unverified", flagged: false };
  const { status, flagged, asked, recorded, effective } = verdict;
  const readings = status === "enforced" ? [effective, asked] : status === "not-set" ? [] : [asked, recorded];
  const value = readings.find((reading) => reading.kind === "value")?.value;
  return { value: typeof value === "number" ? value * (metric === "cpu" ? 100 : 1) : null, status, flagged };
}

/** "limit 0.5 cores", "256 MiB not enforced", "no limit". */
export function describeLimit(metric: Charted, { value, status }: MetricLimit): string {
  const format = metric === "cpu" ? METRICS.cpu.formatLimit : CHARTS[metric].format;
  const amount = value === null ? "limit" : format(value);
  // A count has no unit to say what it is.
  const subject = metric === "pids" && value !== null ? `limit ${amount}` : amount;
  if (status === "not-enforced") return `${subject} not enforced`;
  if (status === "unverified") return `${subject} unverified`;
  return value === null ? "no limit" : `limit ${amount}`;
}
