import { useMemo, type ComponentProps, type ReactNode } from "react";
import type { ActivityFigure } from "@/lib/contract";
import { ACTIVITIES, type Activity } from "@/lib/present/metrics";
import { peakOf, type Point } from "@/lib/present/points";
import { MetricChart } from "./metric-chart";
import type { Series } from "./plot";

const COLORS = ["var(--color-cpu)", "var(--color-memory)", "var(--color-pids)"];
/** A line below this share of the shortest axis lies on the foot of its chart. */
const VISIBLE = 0.01;
const NO_LIMITS: never[] = [];

type ActivityChartsProps = Omit<ComponentProps<typeof MetricChart>, "metric" | "series" | "limits" | "note"> & {
  /** Memoise it, or every plot is redrawn whenever the cursor or the playhead moves. */
  pointsOf: (figure: ActivityFigure) => Point[];
};

/** Disk, network, scratch space and pressure. Each gets a chart only if it was measured, and rose enough to be seen. */
export function ActivityCharts({ pointsOf, ...shared }: ActivityChartsProps): ReactNode {
  const charts = useMemo(
    () =>
      (Object.keys(ACTIVITIES) as Activity[]).flatMap((activity) => {
        const named = Object.entries(ACTIVITIES[activity].series) as [ActivityFigure, string][];
        const series = named.map(([figure, name], index): Series => ({
          name,
          points: pointsOf(figure),
          color: named.length > 1 ? COLORS[index] : undefined,
        }));
        return series.some(({ points }) => (peakOf(points) ?? 0) >= VISIBLE * ACTIVITIES[activity].smallestTop)
          ? { activity, series }
          : [];
      }),
    [pointsOf],
  );
  return charts.map(({ activity, series }) => (
    <MetricChart
      key={activity}
      metric={activity}
      series={series}
      limits={NO_LIMITS}
      note={ACTIVITIES[activity].note}
      {...shared}
    />
  ));
}
