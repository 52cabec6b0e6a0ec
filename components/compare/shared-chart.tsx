import { useMemo, type ReactNode } from "react";
import { MetricChart } from "@/components/charts/metric-chart";
import { describeLimit, metricLimit, METRICS, type Metric } from "@/lib/present/metrics";
import type { Series } from "@/components/charts/plot";
import { limitSteps, spanOf, toPoints } from "@/lib/present/points";
import type { Sample, Trace } from "@/lib/contract";
import { SIDE_LOOKS, SIDES } from "./sides";
import { steadyCpu } from "./steady-cpu";

interface SharedChartProps {
  metric: Metric;
  a: Trace;
  b: Trace | null;
  height?: number;
}

const LINGER_MS = 500;

/** A slow host goes on sampling the empty sandbox after the program has ended. */
function untilItEnded({ execution: { state, startedAt, usage }, samples }: Trace): Sample[] {
  if (state !== "finished" || startedAt === null || usage.wallMs === null) return samples;
  const lastAt = Date.parse(startedAt) + usage.wallMs + LINGER_MS;
  return samples.filter(({ at }) => Date.parse(at) <= lastAt);
}

function plotOf({ metric, a, b }: SharedChartProps): Parameters<typeof MetricChart>[0] {
  const sides = SIDES.flatMap((side) => {
    const trace = { a, b }[side];
    if (!trace) return [];
    const limit = metricLimit(trace.execution.verdicts, metric);
    return { ...trace, ...SIDE_LOOKS[side], samples: untilItEnded(trace), limit };
  });
  const series: Series[] = sides.map(({ name, color, execution, samples }) => ({
    name,
    color,
    points: toPoints(execution, metric === "cpu" ? steadyCpu(samples) : samples, METRICS[metric].read),
  }));
  // There is one limit line and one strip of throttling: B's, unless only A has a limit.
  const lead = sides.findLast(({ limit }) => limit.value !== null);
  if (metric === "cpu" && lead?.samples.some(({ throttledPercent }) => throttledPercent)) {
    const points = toPoints(lead.execution, lead.samples, (sample) => sample.throttledPercent);
    series.push({ name: `${lead.name} throttled`, color: "var(--color-throttled)", points, secondary: true });
  }
  const judged = sides.filter(({ execution }) => execution.verdicts.length > 0);
  const spans = sides.map(({ execution, samples, events }) => spanOf(execution, samples, events));
  const over = sides.every(({ execution }) => execution.state === "finished");
  return {
    metric,
    series,
    limits: lead ? limitSteps(lead.execution, lead.events, metric) : [],
    startMs: Math.min(...spans.map(({ startMs }) => startMs)),
    endMs: Math.max(...spans.map(({ endMs }) => endMs)),
    note: judged.map(({ name, limit }) => `${name}: ${describeLimit(metric, limit)}`).join(" · "),
    emptyText: over ? "no data" : "measuring",
    atRest: over,
  };
}

/** Both executions on one pair of axes, each from its own start. */
export function SharedChart({ metric, a, b, height }: SharedChartProps): ReactNode {
  const plot = useMemo(() => plotOf({ metric, a, b }), [metric, a, b]);
  return <MetricChart {...plot} height={height} />;
}
