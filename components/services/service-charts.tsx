import { useCallback, useMemo, type ReactNode } from "react";
import { ActivityCharts } from "@/components/charts/activity-charts";
import { ChartGroup } from "@/components/charts/chart-group";
import { MetricChart } from "@/components/charts/metric-chart";
import type { Series } from "@/components/charts/plot";
import { formatDuration, type ActivityFigure, type ServiceSamples } from "@/lib/contract";
import { METRICS, type Metric } from "@/lib/present/metrics";
import { peakOf, type Span } from "@/lib/present/points";
import { MarkLanes } from "./mark-lanes";
import { clockLimits, clockPoints } from "./service-points";

const FIGURES = { memory: "memoryBytes", cpu: "cpuPercent", pids: "pids" } as const;

interface ChartsProps {
  samples: ServiceSamples;
  onZoom: (span: Span) => void;
}

const spanOf = ({ from, to }: ServiceSamples): Span => ({ startMs: Date.parse(from), endMs: Date.parse(to) });

function ServiceChart({ metric, samples, onZoom }: ChartsProps & { metric: Metric }): ReactNode {
  const drawn = useMemo(() => {
    const points = clockPoints(samples, FIGURES[metric]);
    const throttled = metric === "cpu" ? clockPoints(samples, "throttledPercent") : [];
    const series: Series[] = [{ name: "used", points }];
    if ((peakOf(throttled) ?? 0) >= 1)
      series.push({ name: "throttled", color: "var(--color-throttled)", points: throttled, secondary: true });
    const marked = samples.marks.filter(
      ({ kind }) => kind === "limits-changed" || (kind === "oom-kill" && metric === "memory"),
    );
    const peak = peakOf(metric === "cpu" ? clockPoints(samples, "peakCpuPercent") : points);
    const each = `${metric === "cpu" ? "Mean" : "Highest"} of each ${formatDuration(samples.stepMs)}`;
    const note = peak === null ? "" : `${each}. Peak ${METRICS[metric].format(peak)}.`;
    return { series, note, limits: clockLimits(samples, metric), marks: marked.map(({ at }) => Date.parse(at)) };
  }, [samples, metric]);
  const emptyText = samples.items.length > 0 ? "no data" : "not running, or not watched";
  return (
    <MetricChart
      clock
      metric={metric}
      height={metric === "pids" ? 110 : 150}
      {...drawn}
      {...spanOf(samples)}
      {...{ onZoom, emptyText }}
    />
  );
}

export function ServiceCharts({ samples, onZoom }: ChartsProps): ReactNode {
  const pointsOf = useCallback((figure: ActivityFigure) => clockPoints(samples, figure), [samples]);
  return (
    <ChartGroup className="space-y-3">
      <MarkLanes marks={samples.marks} {...spanOf(samples)} onZoom={onZoom} />
      {(Object.keys(FIGURES) as Metric[]).map((metric) => (
        <ServiceChart key={metric} metric={metric} samples={samples} onZoom={onZoom} />
      ))}
      <ActivityCharts clock height={110} pointsOf={pointsOf} {...spanOf(samples)} onZoom={onZoom} />
    </ChartGroup>
  );
}
