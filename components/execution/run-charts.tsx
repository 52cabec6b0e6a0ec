import { useCallback, useMemo, type ReactNode } from "react";
import { ActivityCharts } from "@/components/charts/activity-charts";
import { ChartGroup } from "@/components/charts/chart-group";
import { MetricChart } from "@/components/charts/metric-chart";
import { METRIC_NAMES, METRICS, type Metric } from "@/lib/present/metrics";
import type { Series } from "@/components/charts/plot";
import { limitSteps, peakOf, toPoints } from "@/lib/present/points";
import type { ReplayData } from "@/components/data/use-replay";
import {
  formatBytes,
  formatDuration,
  MIB,
  type ActivityFigure,
  type Sample,
  type ExecutionSummary,
} from "@/lib/contract";
import { PARTIAL_TOTALS } from "@/lib/present/verdict-words";
import { marksOf, type Moment } from "./moments";
import type { Playhead } from "./use-playhead";

interface Context {
  name: string;
  color: string;
  read: (sample: Sample) => number | null;
  /** It is left out unless some sample reaches this. */
  least: number;
}

const CONTEXT: Partial<Record<Metric, Context>> = {
  cpu: { name: "throttled", color: "var(--color-throttled)", read: (sample) => sample.throttledPercent, least: 1 },
  memory: { name: "cache", color: "var(--color-muted)", read: (sample) => sample.cacheBytes, least: MIB },
};

/** The kernel's own totals, which see what falls between samples. */
function totals(metric: Metric, { usage, state }: ExecutionSummary, sampledPeak: number | null): string {
  const { cpuMs, peakMemoryBytes, peakPids, partial } = usage;
  const sampled = sampledPeak !== null && `${METRICS[metric].format(sampledPeak)} sampled`;
  const parts = {
    cpu: [cpuMs !== null && `${formatDuration(cpuMs)} of CPU time`],
    memory: peakMemoryBytes === null ? [] : [`Peak ${formatBytes(peakMemoryBytes)} by the kernel`, sampled],
    pids: [peakPids !== null && `Peak ${peakPids}, threads included`],
  };
  const text = parts[metric].filter(Boolean).join(", ");
  return text && partial && state === "finished" ? `${text} (${PARTIAL_TOTALS})` : text;
}

interface RunChartsProps {
  replay: ReplayData;
  moments: readonly Moment[];
  playhead: Playhead;
}

function RunChart({ metric, replay, moments, playhead }: RunChartsProps & { metric: Metric }): ReactNode {
  const { execution, samples, events } = replay;
  const { series, note } = useMemo(() => {
    const points = toPoints(execution, samples, METRICS[metric].read);
    const series: Series[] = [{ name: "used", points }];
    const context = CONTEXT[metric];
    if (context && samples.some((sample) => (context.read(sample) ?? 0) >= context.least)) {
      series.push({
        name: context.name,
        color: context.color,
        points: toPoints(execution, samples, context.read),
        secondary: true,
      });
    }
    return { series, note: totals(metric, execution, peakOf(points)) };
  }, [execution, samples, metric]);
  const limits = useMemo(() => limitSteps(execution, events, metric), [execution, events, metric]);
  const marks = useMemo(() => marksOf(moments, metric), [moments, metric]);
  const measurable = samples.length === 0 || samples.some(({ sources }) => sources[metric]);
  return (
    <MetricChart
      metric={metric}
      series={series}
      limits={limits}
      marks={marks}
      startMs={playhead.startMs}
      endMs={playhead.endMs}
      playheadMs={playhead.ms}
      onSeek={playhead.seek}
      note={measurable ? note : "This engine cannot measure it for one container"}
      emptyText={!measurable ? "no data" : execution.state === "finished" ? "ended before a sample" : "measuring"}
    />
  );
}

export function RunCharts(props: RunChartsProps): ReactNode {
  const {
    replay: { execution, samples },
    playhead,
  } = props;
  const pointsOf = useCallback(
    (figure: ActivityFigure) => toPoints(execution, samples, (sample) => sample[figure] ?? null),
    [execution, samples],
  );
  return (
    <ChartGroup className="grid gap-4 lg:grid-cols-3">
      {METRIC_NAMES.map((metric) => (
        <RunChart key={metric} metric={metric} {...props} />
      ))}
      <ActivityCharts
        pointsOf={pointsOf}
        height={110}
        startMs={playhead.startMs}
        endMs={playhead.endMs}
        playheadMs={playhead.ms}
        onSeek={playhead.seek}
      />
    </ChartGroup>
  );
}
