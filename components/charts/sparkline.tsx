import type { ReactNode } from "react";
import type { ServiceTrend } from "@/lib/contract";
import { METRICS } from "@/lib/present/metrics";

const HEIGHT = 28;
const WIDTH = 100;

/** An SVG path for each unbroken stretch. A reading alone is a short dash. */
function stretches(values: readonly (number | null)[], top: number): { line: string; area: string }[] {
  const x = (index: number): string => ((WIDTH * index) / values.length).toFixed(1);
  const y = (value: number): string => (HEIGHT - 1 - ((HEIGHT - 2) * value) / top).toFixed(1);
  return values.flatMap((first, start) => {
    if (first === null || (start > 0 && values[start - 1] !== null)) return [];
    const gap = values.indexOf(null, start);
    const run = values.slice(start, gap === -1 ? undefined : gap) as number[];
    const end = x(start + run.length);
    const line = `M${x(start)},${y(first)}${run.map((value, index) => `L${x(start + index + 0.5)},${y(value)}`).join("")}H${end}`;
    return { line, area: `${line}V${HEIGHT}H${x(start)}Z` };
  });
}

interface SparklineProps {
  trend: Pick<ServiceTrend, "cpuPercent" | "memoryBytes"> | undefined;
  /** The top of the chart for each, in percent and in bytes. */
  limits: { cpu: number | null; memory: number | null };
}

/** Memory as an area and CPU as a line. Each is drawn against its limit, so that idle does not look saturated. */
export function Sparkline({ trend, limits }: SparklineProps): ReactNode {
  const of = (metric: "cpu" | "memory", values: (number | null)[] = []): ReturnType<typeof stretches> => {
    const peak = Math.max(0, ...values.map((value) => value ?? 0));
    const limit = limits[metric];
    return stretches(values, limit === null ? Math.max(2 * peak, METRICS[metric].smallestTop) : Math.max(peak, limit));
  };
  const thin = {
    vectorEffect: "non-scaling-stroke",
    strokeWidth: 1.25,
    strokeLinejoin: "round",
    fill: "none",
  } as const;
  return (
    <svg
      aria-hidden
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      preserveAspectRatio="none"
      className="h-7 w-full rounded-sm bg-ink/4"
    >
      {of("memory", trend?.memoryBytes).map(({ line, area }) => (
        <g key={line}>
          <path d={area} fill={METRICS.memory.color} fillOpacity={0.18} />
          <path d={line} stroke={METRICS.memory.color} {...thin} />
        </g>
      ))}
      {of("cpu", trend?.cpuPercent).map(({ line }) => (
        <path key={line} d={line} stroke={METRICS.cpu.color} {...thin} />
      ))}
    </svg>
  );
}
