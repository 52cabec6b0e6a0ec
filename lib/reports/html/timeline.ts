import { isDeepStrictEqual } from "node:util";
import {
  formatDuration,
  formatLimit,
  formatList,
  formatReading,
  LIMIT_NAMES,
  LIMITS,
  plural,
  type ExecutionEvent,
  type Verdict,
} from "../../contract";
import { markup, type Content } from "./markup";
import { table, verdictStatus } from "./parts";

/** A service that ran for weeks has throttled thousands of times. Changes of verdict are never left out. */
const MAX_ROUTINE_EVENTS = 100;
const ROUTINE: ExecutionEvent["type"][] = ["throttling", "forks-refused", "oom-kill"];

const by = (who: string | null): string => (who ? ` by ${who}` : "");
const state = (verdict: Verdict): Content =>
  markup`${verdictStatus(verdict)} (${formatReading(verdict.limit, verdict.effective)})`;

function describe({ type, data }: ExecutionEvent): Content {
  switch (type) {
    case "output":
      return null;
    case "verdict":
      return markup`${LIMITS[data.limit].title} went from ${state(data.before)} to ${state(data.after)}.`;
    case "oom-kill":
      return `The kernel killed ${plural(data.count, "process", "processes")} for memory.`;
    case "forks-refused":
      return `The kernel refused ${plural(data.count, "fork")}.`;
    case "throttling":
      return data.active ? "The CPU limit began to slow it." : "The CPU limit no longer slowed it.";
    case "limits-changed": {
      const changes = LIMIT_NAMES.filter((name) => !isDeepStrictEqual(data.before[name], data.after[name])).map(
        (name) =>
          `${LIMITS[name].title} from ${formatLimit(name, data.before[name])} to ${formatLimit(name, data.after[name])}`,
      );
      return `Limits were changed${by(data.by)}: ${formatList(changes)}.`;
    }
    case "waived":
      return `Waived${by(data.by)}: ${formatList(data.limits.map((name) => LIMITS[name].title))}.`;
    case "stop":
      return `Told to stop${by(data.by)} (${data.reason}).`;
    case "notice":
      return data.message;
  }
}

/** Null when nothing but output happened. */
export function timeline(events: ExecutionEvent[]): Content {
  const omitted = new Set(events.filter(({ type }) => ROUTINE.includes(type)).slice(MAX_ROUTINE_EVENTS));
  const rows = events
    .filter((event) => event.type !== "output" && !omitted.has(event))
    .map(
      (event) =>
        markup`<tr><td class="tight muted">${formatDuration(event.offsetMs)}</td><td>${describe(event)}</td></tr>`,
    );
  if (rows.length === 0) return null;
  const more = `${plural(omitted.size, "more event")} of throttling, refused forks or OOM kills: see the JSON Lines export.`;
  return [table("", ["After", "Event"], rows), omitted.size > 0 && markup`<p class="muted small">${more}</p>`];
}
