import {
  formatBytes,
  formatCores,
  MIB,
  limitsWith,
  type LimitWith,
  type Sample,
  type Verdict,
  type VerdictStatus,
} from "../contract";

export type Metric = LimitWith<"gauged">;
export const METRIC_NAMES = limitsWith("gauged");

interface MetricInfo {
  title: string;
  color: string;
  read: (sample: Sample) => number | null;
  format: (value: number) => string;
  formatLimit: (value: number) => string;
  /** An axis never ends below this, so that idle does not look saturated. */
  smallestTop: number;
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
export function describeLimit(metric: Metric, { value, status }: MetricLimit): string {
  const amount = value === null ? "limit" : METRICS[metric].formatLimit(value);
  // A count has no unit to say what it is.
  const subject = metric === "pids" && value !== null ? `limit ${amount}` : amount;
  if (status === "not-enforced") return `${subject} not enforced`;
  if (status === "unverified") return `${subject} unverified`;
  return value === null ? "no limit" : `limit ${amount}`;
}
