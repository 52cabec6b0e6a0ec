import clsx from "clsx";
import { use, type MouseEvent, type ReactNode } from "react";
import { formatOffset } from "@/components/format/time";
import { PLOT } from "./axes";
import { CursorContext } from "./chart-group";
import { describeLimit, METRICS } from "../../lib/present/metrics";
import { Plot, type PlotProps } from "./plot";
import { peakOf, valueAt } from "../../lib/present/points";

interface MetricChartProps extends PlotProps {
  playheadMs?: number;
  onSeek?: (ms: number) => void;
  /** Shown over a chart with no readings. */
  emptyText?: string;
  note?: ReactNode;
  /** Gives values only under the cursor. The last ones of a run that is over say little. */
  atRest?: boolean;
  height?: number;
}

/** A chart card. Memoise `series`, `limits` and `marks`, or the plot is redrawn whenever the playhead moves. */
export function MetricChart({
  playheadMs,
  onSeek,
  emptyText = "no data",
  note,
  atRest,
  height = 160,
  ...plot
}: MetricChartProps): ReactNode {
  const { metric, series, limits, startMs, endMs } = plot;
  const { title, format, color } = METRICS[metric];
  const [cursorMs, setCursorMs] = use(CursorContext);
  const shownMs = cursorMs ?? playheadMs ?? endMs;
  const limit = limits.findLast((step) => step.ms <= shownMs);
  const share = (ms: number): number => Math.min(1, Math.max(0, (ms - startMs) / (endMs - startMs)));
  const msAt = ({ currentTarget, clientX }: MouseEvent): number => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.round(startMs + ((clientX - left) / width) * (endMs - startMs));
  };
  return (
    <section aria-label={`${title} chart`} className="min-w-0 rounded-xl border bg-card pb-2 tabular-nums">
      <div className="flex flex-wrap items-baseline gap-x-3 px-4 pt-3">
        <h2 className="mr-auto font-semibold">{title}</h2>
        {series.map(({ name, points, secondary, color: own = color }) => {
          const value = valueAt(points, shownMs);
          return (
            <p key={name} className={secondary ? "text-xs text-muted" : "order-last"}>
              {series.length > 1 && (
                <span className="mr-1.5 inline-block size-2 rounded-full" style={{ background: own }} />
              )}
              <span className={clsx("text-xs text-muted", series.length === 1 && "sr-only")}>{name} </span>
              {(!atRest || cursorMs !== null) && (
                <span className={clsx(!secondary && "font-semibold")}>{value === null ? "–" : format(value)}</span>
              )}
            </p>
          );
        })}
      </div>
      <p className="flex min-h-5 justify-between gap-3 px-4 text-xs/5 text-muted">
        <span>{note}</span>
        {limit && (
          <span
            className={clsx("shrink-0", limit.flagged && "font-medium text-bad", limit.value !== null && "sr-only")}
          >
            {describeLimit(metric, limit)}
          </span>
        )}
      </p>
      <div className="relative" style={{ height }}>
        <div aria-hidden className="size-full">
          <Plot {...plot} />
        </div>
        <div
          className={clsx("absolute grid place-items-center", onSeek && "cursor-pointer")}
          style={PLOT}
          onMouseMove={(event) => setCursorMs(msAt(event))}
          onMouseLeave={() => setCursorMs(null)}
          onClick={(event) => onSeek?.(msAt(event))}
        >
          {series.every(({ points }) => peakOf(points) === null) && (
            <span className="bg-card px-2 text-muted">{emptyText}</span>
          )}
          {playheadMs !== undefined && playheadMs < endMs && (
            <div
              className="absolute inset-y-0 right-0 border-l border-ink bg-card/55"
              style={{ left: `${100 * share(playheadMs)}%` }}
            />
          )}
          {cursorMs !== null && (
            <div className="absolute inset-y-0 w-px bg-muted" style={{ left: `${100 * share(cursorMs)}%` }}>
              <span className="absolute top-full mt-1 -translate-x-1/2 rounded-sm bg-ink px-1 text-[11px]/4 whitespace-nowrap text-card">
                {formatOffset(cursorMs, endMs)}
              </span>
            </div>
          )}
        </div>
      </div>
    </section>
  );
}
