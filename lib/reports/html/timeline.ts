import { formatDuration, plural, type ExecutionEvent } from "../../contract";
import { describeEvent } from "../../present/events";
import { markup, type Content } from "./markup";
import { table } from "./parts";

/** A service that ran for weeks has throttled thousands of times. Changes of verdict are never left out. */
const MAX_ROUTINE_EVENTS = 100;
const ROUTINE: ExecutionEvent["type"][] = ["throttling", "forks-refused", "oom-kill"];

/** Null when nothing but output happened. */
export function timeline(events: ExecutionEvent[]): Content {
  const omitted = new Set(events.filter(({ type }) => ROUTINE.includes(type)).slice(MAX_ROUTINE_EVENTS));
  const rows = events.flatMap((event) => {
    const text = !omitted.has(event) && describeEvent(event)?.text;
    return text ? markup`<tr><td class="tight muted">${formatDuration(event.offsetMs)}</td><td>${text}</td></tr>` : [];
  });
  if (rows.length === 0) return null;
  const more = `${plural(omitted.size, "more event")} of throttling, refused forks or OOM kills: see the JSON Lines export.`;
  return [table("", ["After", "Event"], rows), omitted.size > 0 && markup`<p class="muted small">${more}</p>`];
}
