import {
  formatBytes,
  formatDuration,
  formatReading,
  LIMITS,
  PARTIAL_TOTALS,
  MIB,
  plural,
  type ExportedExecution,
  type Usage,
} from "../../contract";
import { EXPORTED_SAMPLES } from "../selection";
import { drawChart, type Chart, type Point } from "./chart";
import { markup, type Content } from "./markup";

type Charted = "cpu" | "memory" | "pids";

interface Metric extends Pick<Chart, "format" | "roundUp"> {
  figure: "cpuPercent" | "memoryBytes" | "pids";
  /** The figure that one unit of the limit is. */
  scale: number;
  totals: (usage: Usage) => (string | false)[];
}

/** Podman's stats come every 5 s. */
const MIN_GAP_MS = 12_000;
/** Thinning keeps a sample from every stretch of five points' length, and this allows for uneven ones. */
const POINTS_A_GAP = 20;

function roundUp(value: number, least: number, base: 2 | 10): number {
  const power = base ** Math.floor(Math.log(Math.max(value, least)) / Math.log(base));
  const steps = base === 2 ? [1, 1.25, 1.5, 2] : [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10];
  return power * (steps.find((step) => step * power >= Math.max(value, least)) ?? base);
}

const METRICS: Record<Charted, Metric> = {
  cpu: {
    figure: "cpuPercent",
    scale: 100,
    format: (percent) => `${Number(percent.toFixed(1))}%`,
    roundUp: (percent) => roundUp(percent, 10, 10),
    totals: ({ cpuMs, throttledMs }) => [
      cpuMs !== null && `${formatDuration(cpuMs)} of CPU time`,
      Boolean(throttledMs) && `throttled ${formatDuration(throttledMs ?? 0)}`,
    ],
  },
  memory: {
    figure: "memoryBytes",
    scale: 1,
    format: formatBytes,
    roundUp: (bytes) => roundUp(bytes, MIB, 2),
    totals: ({ peakMemoryBytes: peak, oomKills }) => [
      peak !== null && `Peak ${formatBytes(peak)} with cache`,
      Boolean(oomKills) && plural(oomKills ?? 0, "OOM kill"),
    ],
  },
  pids: {
    figure: "pids",
    scale: 1,
    format: String,
    roundUp: (count) => 2 * Math.ceil(roundUp(count, 4, 10) / 2),
    totals: ({ peakPids, forksRefused }) => [
      peakPids !== null && `Peak ${peakPids}`,
      Boolean(forksRefused) && `${plural(forksRefused ?? 0, "fork")} refused`,
    ],
  },
};

function runsOf({ samples }: ExportedExecution, { figure }: Metric, startMs: number): Point[][] {
  const spanMs = Date.parse(samples.at(-1)?.at ?? "") - Date.parse(samples[0]?.at ?? "");
  const gapMs = Math.max(MIN_GAP_MS, (spanMs * POINTS_A_GAP) / EXPORTED_SAMPLES);
  const runs: Point[][] = [];
  let lastMs = -Infinity;
  for (const { at, [figure]: value } of samples) {
    const ms = Math.max(0, Date.parse(at) - startMs);
    if (value !== null && ms - lastMs > gapMs) runs.push([]);
    if (value !== null) runs.at(-1)?.push({ ms, value });
    lastMs = value === null ? -Infinity : ms;
  }
  return runs;
}

function limitsOf({ verdicts, events }: ExportedExecution, name: Charted): Chart["limits"] {
  const changes = events.flatMap(({ type, data, offsetMs }) =>
    type === "verdict" && data.limit === name ? { ms: offsetMs, ...data } : [],
  );
  const first = changes[0]?.before ?? verdicts.find(({ limit }) => limit === name);
  const steps = [...(first ? [{ ms: 0, after: first }] : []), ...changes];
  return steps.map(({ ms, after: { asked, status } }) => ({
    ms,
    value: asked.kind === "value" ? Number(asked.value) * METRICS[name].scale : null,
    label: `limit ${formatReading(name, asked)}${status === "enforced" ? "" : `, ${status.replace("-", " ")}`}`,
    failed: status === "not-enforced",
  }));
}

export function usageCharts(execution: ExportedExecution, startedAt: string): Content {
  const startMs = Date.parse(startedAt);
  const lastSampleMs = Date.parse(execution.samples.at(-1)?.at ?? startedAt) - startMs;
  const endMs = Math.max(2, execution.usage.wallMs ?? 0, lastSampleMs);
  const figures = (Object.keys(METRICS) as Charted[]).map((name) => {
    const [metric, { title }] = [METRICS[name], LIMITS[name]];
    const runs = runsOf(execution, metric, startMs);
    const totals = metric.totals(execution.usage).filter(Boolean).join(", ");
    const partial = totals && execution.usage.partial && ` (${PARTIAL_TOTALS})`;
    const chart =
      runs.length > 0
        ? drawChart({ ...metric, title, endMs, runs, limits: limitsOf(execution, name) })
        : markup`<p class="block muted small">No samples: it ended too soon, or nothing could measure this.</p>`;
    return markup`<figure class="${name}"><figcaption><b>${title}</b>${name === "cpu" && " (100% is one core)"}
      <span class="muted">${totals || "No total was read"}${partial}</span></figcaption>${chart}</figure>`;
  });
  return markup`<div class="charts">${figures}</div>`;
}
