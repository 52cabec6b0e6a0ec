import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { executionHref } from "@/components/format/execution-name";
import { type Focus, type Trace } from "@/lib/contract";
import { captionOf, failuresOf, figureOf, heldIn, settingOf, tooShortToMeasure } from "@/lib/present/comparison";
import { SIDE_LOOKS, type Side } from "./sides";

interface FigureCardProps {
  side: Side;
  focus: Focus;
  /** Null while it waits for its turn. */
  trace: Trace | null;
  /** A recorded execution is not in history, so it has no page. */
  recorded: boolean;
}

function toneOf(focus: Focus, { execution }: Trace): string | false {
  if (failuresOf(focus, execution).length > 0) return "text-bad";
  return heldIn(focus, execution) && "text-good";
}

function whyNoFigure(focus: Focus, trace: Trace | null): string {
  if (!trace || trace.execution.state === "queued") return "waiting";
  if (trace.execution.state === "running") return "measuring";
  if (tooShortToMeasure(focus, trace.execution)) return "too short to measure";
  return trace.execution.startedAt === null ? "did not run" : "no data";
}

/** One side's number, large enough for the back of a room. */
export function FigureCard({ side, focus, trace, recorded }: FigureCardProps): ReactNode {
  const { name, color } = SIDE_LOOKS[side];
  const figure = trace && figureOf(focus, trace);
  const [amount, unit] = figure?.split(" ") ?? [];
  return (
    <section
      aria-label={`Side ${name}`}
      className="row-span-4 grid min-w-0 grid-cols-1 grid-rows-subgrid gap-0 rounded-xl border bg-card p-4 text-center"
    >
      <h2 className="font-semibold wrap-anywhere sm:text-lg">
        <span className="mr-1.5 inline-block size-2.5 rounded-full" style={{ background: color }} />
        <span className="mr-2 text-muted">{name}</span>
        {trace ? settingOf(focus, trace.execution) : "Next"}
      </h2>
      <div className="@container">
        <p className="grid h-[32cqw] place-items-center sm:h-[24cqw]">
          {trace && figure !== null ? (
            <data
              value={figure}
              className={clsx(
                "text-[30cqw]/none sm:text-[22cqw]/none font-bold tracking-tighter whitespace-nowrap tabular-nums",
                toneOf(focus, trace),
              )}
            >
              {amount}
              {unit && <span className="text-[0.5em] tracking-tight"> {unit}</span>}
            </data>
          ) : (
            <span className="text-[max(1rem,7cqw)] text-muted">{whyNoFigure(focus, trace)}</span>
          )}
        </p>
      </div>
      <p className={clsx("text-muted sm:text-base", figure === null && "invisible")}>{captionOf(focus, figure)}</p>
      <p className="mt-2 min-h-4 text-xs wrap-anywhere text-muted">
        {trace && !recorded ? (
          <Link href={executionHref(trace.execution.id)} prefetch={false} className="link">
            {trace.execution.summary}
          </Link>
        ) : (
          trace?.execution.summary
        )}
      </p>
    </section>
  );
}
