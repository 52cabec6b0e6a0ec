import clsx from "clsx";
import type { ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { TONE_TEXT } from "@/components/controls/tone";
import { formatOffset } from "@/components/format/time";
import type { Moment } from "./moments";
import type { Playhead } from "./use-playhead";
import { KEYS_HINT } from "./use-playhead-keys";

/** A container that is watched for weeks has more events than a page should draw. */
const MOST_SHOWN = 200;

/** Scrolls the list alone. `scrollIntoView` would take the page away from the charts. */
function showInList(item: HTMLElement | null): void {
  const list = item?.parentElement;
  if (!item || !list) return;
  const [top, bottom] = [item.offsetTop, item.offsetTop + item.offsetHeight];
  if (top < list.scrollTop || bottom > list.scrollTop + list.clientHeight)
    list.scrollTop = (top + bottom - list.clientHeight) / 2;
}

export function EventList({ moments, playhead }: { moments: readonly Moment[]; playhead: Playhead }): ReactNode {
  if (moments.length === 0) return null;
  const current = moments.findLastIndex(({ ms }) => ms <= playhead.ms);
  const first = Math.max(0, Math.min(current - MOST_SHOWN / 2, moments.length - MOST_SHOWN));
  const note =
    moments.length > MOST_SHOWN ? (
      `The ${MOST_SHOWN} nearest the playhead, of ${moments.length}`
    ) : (
      <span className="max-md:hidden">{KEYS_HINT}</span>
    );
  return (
    <Card title="Events" note={note}>
      <ol className="relative max-h-56 overflow-y-auto py-1.5">
        {moments.slice(first, first + MOST_SHOWN).map(({ seq, ms, text, tone }, index) => {
          const passed = first + index <= current;
          return (
            <li key={seq} ref={first + index === Math.max(current, 0) ? showInList : undefined}>
              <button
                type="button"
                aria-current={first + index === current ? "time" : undefined}
                onClick={() => playhead.seek(ms)}
                className={clsx(
                  "flex w-full items-baseline gap-3 px-4 py-1.5 max-sm:py-3 text-left -outline-offset-2 hover:bg-page aria-[current]:font-medium",
                  !passed && "text-muted",
                )}
              >
                <span className="w-14 shrink-0 text-right font-mono text-xs font-normal text-muted">
                  {formatOffset(ms, playhead.endMs)}
                </span>
                <span
                  className={clsx(
                    "size-2 shrink-0 rounded-full border border-current",
                    TONE_TEXT[tone],
                    passed && "bg-current",
                  )}
                />
                <span className="min-w-0 wrap-anywhere">{text}</span>
              </button>
            </li>
          );
        })}
      </ol>
    </Card>
  );
}
