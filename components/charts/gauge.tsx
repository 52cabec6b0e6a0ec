import clsx from "clsx";
import type { ReactNode } from "react";
import type { Sample } from "@/lib/contract";
import { describeLimit, METRICS, type Metric, type MetricLimit } from "../../lib/present/metrics";

interface GaugeProps {
  metric: Metric;
  sample: Sample | null;
  limit: MetricLimit;
  /** What a full bar means with no limit: all that the host has. Without either, no bar is drawn. */
  capacity?: number;
  /** Shows the metric's name on wide screens too, where a list has it in its heading. */
  titled?: boolean;
}

/** A bar that is full at the limit. Past it, a notch marks where the limit was meant to be. */
export function Gauge({ metric, sample, limit, capacity, titled }: GaugeProps): ReactNode {
  const { title, read, format, color } = METRICS[metric];
  const value = sample && read(sample);
  const figure = value !== null ? format(value) : sample && !sample.sources[metric] ? "no data" : "measuring";
  const bound = limit.value ?? capacity;
  const full = Math.max(bound ?? Infinity, value ?? 0);
  const share = (amount: number): string => `${(100 * amount) / full}%`;
  return (
    <div role="group" aria-label={title} className="min-w-0 tabular-nums">
      <div className="flex items-baseline justify-between gap-x-2 whitespace-nowrap">
        <span className={value === null ? "text-muted" : "font-medium"}>
          <span className={clsx("mr-2 inline-block font-normal text-muted max-lg:w-18", !titled && "lg:hidden")}>
            {title}
          </span>
          <data value={value ?? ""}>{figure}</data>
        </span>
        <span
          className={clsx(
            "truncate text-xs",
            limit.flagged ? "font-medium text-bad" : limit.status === "unverified" ? "text-warn" : "text-muted",
          )}
        >
          {describeLimit(metric, limit)}
        </span>
      </div>
      <div className="relative mt-1.5 h-1.5 rounded-full bg-line">
        {value !== null && value > 0 && bound !== undefined && (
          <div
            className={clsx("h-full min-w-1 rounded-full", limit.value === null && !limit.flagged && "opacity-50")}
            style={{ width: share(value), background: limit.flagged ? "var(--color-bad)" : color }}
          />
        )}
        {limit.flagged && limit.value !== null && limit.value < full && (
          <div className="absolute -top-0.5 h-2.5 w-0.5 rounded-full bg-ink" style={{ left: share(limit.value) }} />
        )}
      </div>
    </div>
  );
}
