import clsx from "clsx";
import { use, useState, type CSSProperties, type MouseEvent, type ReactNode } from "react";
import { formatOffset, formatTime } from "@/components/format/time";
import type { Span } from "@/lib/present/points";
import { CursorContext } from "./chart-group";

/** A drag across less than this share of the width is a click. */
const LEAST_DRAG = 0.01;

interface CursorAreaProps extends Span {
  /** Its place inside a positioned parent. */
  style: CSSProperties;
  clock?: boolean;
  playheadMs?: number;
  onSeek?: (ms: number) => void;
  onZoom?: (span: Span) => void;
  children?: ReactNode;
}

/** What lies over a plot: the cursor that its group shares, the playhead, and a stretch that is being dragged across. */
export function CursorArea({
  style,
  startMs,
  endMs,
  clock,
  playheadMs,
  onSeek,
  onZoom,
  children,
}: CursorAreaProps): ReactNode {
  const [cursorMs, setCursorMs] = use(CursorContext);
  const [pressedMs, setPressedMs] = useState<number | null>(null);
  const share = (ms: number): number => Math.min(1, Math.max(0, (ms - startMs) / (endMs - startMs)));
  const msAt = ({ currentTarget, clientX }: MouseEvent): number => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.round(startMs + ((clientX - left) / width) * (endMs - startMs));
  };
  const draggedTo = (ms: number | null): Span | null =>
    pressedMs !== null && ms !== null && Math.abs(share(ms) - share(pressedMs)) > LEAST_DRAG
      ? { startMs: Math.min(ms, pressedMs), endMs: Math.max(ms, pressedMs) }
      : null;
  const release = (ms: number | null): void => {
    const span = draggedTo(ms);
    setPressedMs(null);
    if (span) onZoom?.(span);
  };
  const dragged = draggedTo(cursorMs);
  return (
    <div
      className={clsx(
        "absolute grid place-items-center select-none",
        onSeek && "cursor-pointer",
        onZoom && "cursor-crosshair",
      )}
      style={style}
      onMouseMove={(event) => setCursorMs(msAt(event))}
      onMouseDown={(event) => onZoom && event.button === 0 && setPressedMs(msAt(event))}
      onMouseUp={(event) => release(msAt(event))}
      onMouseLeave={() => {
        release(cursorMs);
        setCursorMs(null);
      }}
      onClick={(event) => onSeek?.(msAt(event))}
    >
      {children}
      {playheadMs !== undefined && playheadMs < endMs && (
        <div
          className="absolute inset-y-0 right-0 border-l border-ink bg-card/55"
          style={{ left: `${100 * share(playheadMs)}%` }}
        />
      )}
      {dragged && (
        <div
          className="absolute inset-y-0 bg-accent/15"
          style={{ left: `${100 * share(dragged.startMs)}%`, right: `${100 - 100 * share(dragged.endMs)}%` }}
        />
      )}
      {cursorMs !== null && (
        <div
          className="pointer-events-none absolute inset-y-0 w-px bg-muted"
          style={{ left: `${100 * share(cursorMs)}%` }}
        >
          <span
            className="absolute top-full mt-1 rounded-sm bg-ink px-1 text-[11px]/4 whitespace-nowrap text-card"
            style={{ translate: `${-100 * Math.max(0.5, 5 * share(cursorMs) - 4)}%` }}
          >
            {clock ? formatTime(cursorMs) : formatOffset(cursorMs, endMs)}
          </span>
        </div>
      )}
    </div>
  );
}
