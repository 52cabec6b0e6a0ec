import clsx from "clsx";
import { use, type ReactNode } from "react";
import { PLOT } from "./axes";
import { CursorArea } from "./cursor-area";
import { CursorContext } from "./chart-group";
import { CHARTS, describeLimit } from "../../lib/present/metrics";
import { Plot, type PlotProps } from "./plot";
import { peakOf, valueAt, type Span } from "../../lib/present/points";

interface MetricChartProps extends PlotProps {
  playheadMs?: number;
  onSeek?: (ms: number) => void;
  /** Called with the stretch that the reader has dragged across. */
  onZoom?: (span: Span) => void;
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
  onZoom,
  emptyText = "no data",
  note,
  atRest,
  height = 160,
  ...plot
}: MetricChartProps): ReactNode {
  const { metric, series, limits, startMs, endMs, clock } = plot;
  const { title, format, color } = CHARTS[metric];
  const [cursorMs] = use(CursorContext);
  const shownMs = cursorMs ?? playheadMs ?? endMs;
  const limit = limits.findLast((step) => step.ms <= shownMs);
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
        <CursorArea style={PLOT} {...{ startMs, endMs, clock, playheadMs, onSeek, onZoom }}>
          {series.every(({ points }) => peakOf(points) === null) && (
            <span className="bg-card px-2 text-muted">{emptyText}</span>
          )}
        </CursorArea>
      </div>
    </section>
  );
}
