import clsx from "clsx";
import { use, type ReactNode } from "react";
import { PLOT } from "@/components/charts/axes";
import { CursorContext } from "@/components/charts/chart-group";
import { CursorArea } from "@/components/charts/cursor-area";
import { formatTime } from "@/components/format/time";
import { plural, type ServiceMark } from "@/lib/contract";
import type { Span } from "@/lib/present/points";

const LANES: Record<ServiceMark["kind"], { lane: string; color: string; counted?: string }> = {
  "oom-kill": { lane: "Kills", color: "bg-throttled", counted: "kill" },
  crash: { lane: "Ends", color: "bg-throttled", counted: "crash" },
  exit: { lane: "Ends", color: "bg-muted" },
  stop: { lane: "Ends", color: "bg-muted" },
  start: { lane: "Starts", color: "bg-accent", counted: "start" },
  unhealthy: { lane: "Health", color: "bg-throttled" },
  healthy: { lane: "Health", color: "bg-good" },
  "limits-changed": { lane: "Limits", color: "bg-accent" },
};
const LANE_NAMES = [...new Set(Object.values(LANES).map(({ lane }) => lane))];
/** The cursor names a mark that is within this share of the period. */
const NEAR = 0.015;

const HINT = (
  <>
    Point at a mark to read it. <span className="max-sm:hidden">Drag across a chart to look closer.</span>
  </>
);

const describe = ({ at, summary, count }: ServiceMark): string =>
  `${formatTime(at)} ${summary}${count > 1 ? `, and ${count - 1} more like it` : ""}`;

function totals(marks: readonly ServiceMark[]): string {
  const parts = Object.entries(LANES).flatMap(([kind, { counted }]) => {
    const count = marks.reduce((sum, mark) => sum + (mark.kind === kind ? mark.count : 0), 0);
    return counted && count > 0 ? plural(count, counted, counted === "crash" ? "crashes" : undefined) : [];
  });
  return parts.join(", ");
}

/** What happened to a service, on the same clock as its charts. */
export function MarkLanes({
  marks,
  startMs,
  endMs,
  onZoom,
}: Span & { marks: readonly ServiceMark[]; onZoom: (span: Span) => void }): ReactNode {
  const [cursorMs] = use(CursorContext);
  const share = ({ at }: ServiceMark): number => (Date.parse(at) - startMs) / (endMs - startMs);
  const distance = ({ at }: ServiceMark): number =>
    Math.abs(Date.parse(at) - (cursorMs ?? Infinity)) / (endMs - startMs);
  const [pointed] = marks.filter((mark) => distance(mark) < NEAR).sort((a, b) => distance(a) - distance(b));
  const lanes = LANE_NAMES.filter((lane) => marks.some(({ kind }) => LANES[kind].lane === lane));
  const hint = marks.length > 0 ? HINT : "No start, end, kill or change in this period.";
  return (
    <section
      aria-label="Events"
      className={clsx("min-w-0 rounded-xl border bg-card pt-3 tabular-nums", lanes.length > 0 ? "pb-6" : "pb-3")}
    >
      <div className="flex items-baseline justify-between gap-3 px-4">
        <h2 className="font-semibold">Events</h2>
        <p className="font-semibold">{totals(marks)}</p>
      </div>
      <p className={clsx("truncate px-4 text-xs/5", !pointed && "text-muted")}>{pointed ? describe(pointed) : hint}</p>
      <div aria-hidden className="relative mt-1">
        {lanes.map((lane) => (
          <div key={lane} className="flex h-5 items-center" style={{ paddingRight: PLOT.right }}>
            <span className="shrink-0 pr-2 text-right text-[11px] text-muted" style={{ width: PLOT.left }}>
              {lane}
            </span>
            <div className="relative h-px flex-1 bg-line">
              {marks.map(
                (mark) =>
                  LANES[mark.kind].lane === lane && (
                    <span
                      key={mark.kind + mark.at}
                      className={clsx(
                        "absolute -top-1.5 h-3 w-[3px] -translate-x-1/2 rounded-full",
                        LANES[mark.kind].color,
                      )}
                      style={{ left: `${100 * share(mark)}%` }}
                    />
                  ),
              )}
            </div>
          </div>
        ))}
        {lanes.length > 0 && (
          <CursorArea clock style={{ ...PLOT, top: 0, bottom: 0 }} {...{ startMs, endMs, onZoom }} />
        )}
      </div>
      <ol className="sr-only">
        {marks.slice(-30).map((mark) => (
          <li key={mark.kind + mark.at}>{describe(mark)}</li>
        ))}
      </ol>
    </section>
  );
}
