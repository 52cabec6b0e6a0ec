import { formatBytes, formatDuration, MIB, plural, type ExportedExecution, type Usage } from "../../contract";
import { PARTIAL_TOTALS } from "../../present/verdict-words";
import { describeLimit, METRIC_NAMES, METRICS, type Metric } from "../../present/metrics";
import { limitSteps, toPoints } from "../../present/points";
import { drawChart, type Chart, type Point } from "./chart";
import { markup, type Content } from "./markup";

interface Caption extends Pick<Chart, "roundUp"> {
  totals: (usage: Usage) => (string | false)[];
}

function roundUp(value: number, least: number, base: 2 | 10): number {
  const power = base ** Math.floor(Math.log(Math.max(value, least)) / Math.log(base));
  const steps = base === 2 ? [1, 1.25, 1.5, 2] : [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10];
  return power * (steps.find((step) => step * power >= Math.max(value, least)) ?? base);
}

const CAPTIONS: Record<Metric, Caption> = {
  cpu: {
    roundUp: (percent) => roundUp(percent, 10, 10),
    totals: ({ cpuMs, throttledMs }) => [
      cpuMs !== null && `${formatDuration(cpuMs)} of CPU time`,
      Boolean(throttledMs) && `throttled ${formatDuration(throttledMs ?? 0)}`,
    ],
  },
  memory: {
    roundUp: (bytes) => roundUp(bytes, MIB, 2),
    totals: ({ peakMemoryBytes: peak, oomKills }) => [
      peak !== null && `Peak ${formatBytes(peak)} with cache`,
      Boolean(oomKills) && plural(oomKills ?? 0, "OOM kill"),
    ],
  },
  pids: {
    roundUp: (count) => 2 * Math.ceil(roundUp(count, 4, 10) / 2),
    totals: ({ peakPids, forksRefused }) => [
      peakPids !== null && `Peak ${peakPids}`,
      Boolean(forksRefused) && `${plural(forksRefused ?? 0, "fork")} refused`,
    ],
  },
};

/** The stretches of a line between its gaps. */
function runsOf(execution: ExportedExecution, metric: Metric): Point[][] {
  const runs: Point[][] = [[]];
  for (const { ms, value } of toPoints(execution, execution.samples, METRICS[metric].read)) {
    if (value === null) runs.push([]);
    else runs.at(-1)?.push({ ms, value });
  }
  return runs.filter((run) => run.length > 0);
}

function limitsOf(execution: ExportedExecution, metric: Metric): Chart["limits"] {
  return limitSteps(execution, execution.events, metric).map((step) => ({
    ...step,
    label: describeLimit(metric, step),
    failed: step.status === "not-enforced",
  }));
}

export function usageCharts(execution: ExportedExecution, startedAt: string): Content {
  const startMs = Date.parse(startedAt);
  const lastSampleMs = Date.parse(execution.samples.at(-1)?.at ?? startedAt) - startMs;
  const endMs = Math.max(2, execution.usage.wallMs ?? 0, lastSampleMs);
  const figures = METRIC_NAMES.map((name) => {
    const [metric, { title, format }] = [CAPTIONS[name], METRICS[name]];
    const runs = runsOf(execution, name);
    const totals = metric.totals(execution.usage).filter(Boolean).join(", ");
    const partial = totals && execution.usage.partial && ` (${PARTIAL_TOTALS})`;
    const chart =
      runs.length > 0
        ? drawChart({ ...metric, title, format, endMs, runs, limits: limitsOf(execution, name) })
        : markup`<p class="block muted small">No samples: it ended too soon, or nothing could measure this.</p>`;
    return markup`<figure class="${name}"><figcaption><b>${title}</b>${name === "cpu" && " (100% is one core)"}
      <span class="muted">${totals || "No total was read"}${partial}</span></figcaption>${chart}</figure>`;
  });
  return markup`<div class="charts">${figures}</div>`;
}
