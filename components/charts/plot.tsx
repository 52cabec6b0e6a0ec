import { memo, type ReactNode } from "react";
import { Area, AreaChart, CartesianGrid, ReferenceLine, XAxis, YAxis } from "recharts";
import { clockTicks, formatClockTick, formatTick, PLOT, timeTicks, valueTicks } from "./axes";
import { CHARTS, describeLimit, type Charted } from "../../lib/present/metrics";
import { peakOf, thinPoints, type LimitStep, type Point, type Span } from "../../lib/present/points";

export interface Series {
  name: string;
  points: readonly Point[];
  /** Any CSS colour. The default is the metric's own. */
  color?: string;
  /** Context that does not set the scale: file cache as a thin line, or on CPU, throttling as a strip along the foot. */
  secondary?: boolean;
}

export interface PlotProps extends Span {
  metric: Charted;
  series: readonly Series[];
  limits: readonly LimitStep[];
  /** Offsets at which something happened to this metric. */
  marks?: readonly number[];
  /** Every `ms` is a time since the epoch, and not an offset into a run. */
  clock?: boolean;
}

const TICK = { fill: "var(--color-muted)", fontSize: 11 };
/** Throttling is a share of time, not of a core, so it keeps off the CPU axis: 100% fills this much of the height. */
const STRIP = 0.08;
const HALO = { stroke: "var(--color-card)", strokeWidth: 3, paintOrder: "stroke" };

const LOOKS = {
  main: { strokeWidth: 1.75, fillOpacity: 0.12 },
  line: { strokeWidth: 1, fillOpacity: 0 },
  strip: { strokeWidth: 0, fillOpacity: 0.55, type: "stepBefore" },
} as const;

function asStrip(points: Point[], top: number): Point[] {
  return points.map(({ ms, value }) => ({ ms, value: value && (value / 100) * STRIP * top }));
}

/** Memoised: it is the costly part, and the playhead moves without it. */
export const Plot = memo(function Plot({ metric, series, limits, marks, clock, startMs, endMs }: PlotProps): ReactNode {
  const span = { startMs, endMs };
  const drawn = series.map((one) => ({ ...one, points: thinPoints(one.points, span) }));
  const steps = limits
    .map((step, index) => ({
      ...step,
      from: Math.max(step.ms, startMs),
      to: Math.min(limits[index + 1]?.ms ?? endMs, endMs),
    }))
    .filter((step): step is typeof step & { value: number } => step.value !== null && step.from <= step.to);
  const ticks = valueTicks(
    metric,
    peakOf(drawn.flatMap((one) => (one.secondary ? [] : one.points))) ?? 0,
    peakOf(steps),
  );
  const top = ticks.at(-1) ?? 1;
  // The label keeps left where its line reaches there, since the playhead is mostly near the end.
  const labelled = steps.at(-1);
  const limitColor = (step: LimitStep): string => (step.flagged ? "var(--color-bad)" : "var(--color-muted)");
  return (
    <AreaChart
      responsive
      accessibilityLayer={false}
      className="pointer-events-none"
      style={{ width: "100%", height: "100%" }}
      margin={{ top: PLOT.top, right: PLOT.right, bottom: 0, left: 0 }}
    >
      <CartesianGrid vertical={false} stroke="var(--color-line)" />
      <XAxis
        type="number"
        dataKey="ms"
        domain={[startMs, endMs]}
        allowDataOverflow
        ticks={(clock ? clockTicks : timeTicks)(span)}
        tickFormatter={(ms: number) => (clock ? formatClockTick(ms, span) : formatTick(ms))}
        height={PLOT.bottom}
        tick={TICK}
        tickLine={false}
        stroke="var(--color-edge)"
      />
      <YAxis
        type="number"
        domain={[0, top]}
        allowDataOverflow
        ticks={ticks}
        interval={0}
        tickFormatter={(value: number) => (value === 0 ? "0" : CHARTS[metric].format(value).replace(" ", "\u00a0"))}
        width={PLOT.left}
        tick={TICK}
        tickLine={false}
        axisLine={false}
      />
      {drawn.map(({ name, points, secondary, color = CHARTS[metric].color }) => (
        <Area
          key={name}
          data={secondary && metric === "cpu" ? asStrip(points, top) : points}
          dataKey="value"
          stroke={color}
          fill={color}
          {...LOOKS[!secondary ? "main" : metric === "cpu" ? "strip" : "line"]}
          dot={!secondary && points.length < 8 && { r: 2, fillOpacity: 1, clipDot: false }}
          activeDot={false}
          isAnimationActive={false}
        />
      ))}
      {marks?.map((ms, index) => (
        <ReferenceLine key={index} x={ms} stroke="var(--color-muted)" strokeDasharray="1 3" className="chart-mark" />
      ))}
      {steps.map((step, index) => (
        <ReferenceLine
          key={index}
          segment={[
            { x: step.from, y: step.value },
            { x: step.to, y: step.value },
          ]}
          stroke={limitColor(step)}
          strokeDasharray="5 4"
        />
      ))}
      {labelled && (
        <ReferenceLine
          y={labelled.value}
          stroke="none"
          label={{
            value: describeLimit(metric, labelled),
            position: labelled.from === startMs ? "insideBottomLeft" : "insideBottomRight",
            ...TICK,
            ...HALO,
            fill: limitColor(labelled),
          }}
        />
      )}
    </AreaChart>
  );
});
