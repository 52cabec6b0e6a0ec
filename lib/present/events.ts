import {
  formatLimit,
  formatReading,
  LIMIT_NAMES,
  LIMITS,
  mapLimits,
  plural,
  type ExecutionEvent,
  type LimitName,
  type Limits,
} from "../contract";
import { describeContact } from "./egress";
import { formatLimitList, STATUS_WORDS } from "./verdict-words";

export interface EventText {
  text: string;
  /** The limits whose charts mark it. */
  limits: readonly LimitName[];
}

const by = (who: string | null): string => (who ? ` by ${who}` : "");
const formatLimits = (limits: Limits): Record<LimitName, string> =>
  mapLimits((name) => formatLimit(name, limits[name]));

/** Null for output, which is shown as it is. */
export function describeEvent({ type, data }: ExecutionEvent): EventText | null {
  switch (type) {
    case "verdict": {
      const { limit, before, after } = data;
      const [was, now] = [before, after].map(({ effective }) => formatReading(limit, effective));
      const change = was === now ? "" : ` The kernel's value went from ${was} to ${now}.`;
      const why = ["frozen", "other-process"].includes(after.cause?.code ?? "") ? ` ${after.cause?.message}` : change;
      const text = `${LIMITS[limit].title}: ${STATUS_WORDS[after.status].toLowerCase()}.${why}`;
      return { text, limits: [limit] };
    }
    case "oom-kill":
      return {
        text: `The kernel killed ${plural(data.count, "process", "processes")} for memory`,
        limits: ["memory"],
      };
    case "forks-refused":
      return { text: `The kernel refused ${plural(data.count, "fork")}`, limits: ["pids"] };
    case "throttling":
      return {
        text: `CPU throttling ${data.active ? "began" : "ended"}`,
        limits: [],
      };
    case "limits-changed": {
      const [was, now] = [formatLimits(data.before), formatLimits(data.after)];
      const limits = LIMIT_NAMES.filter((name) => was[name] !== now[name]);
      const changes = limits.map((name) => `${LIMITS[name].title} from ${was[name]} to ${now[name]}`);
      return { text: `Limits changed${by(data.by)}: ${changes.join(", ")}`, limits };
    }
    case "waived":
      return { text: `${data.by} waived the ${formatLimitList(data.limits)}`, limits: [] };
    case "stop": {
      const reason = data.reason === "killed" ? "" : ` (${data.reason.replaceAll("-", " ")})`;
      return { text: `Stopped${by(data.by)}${reason}`, limits: [] };
    }
    case "egress":
      return { text: describeContact(data), limits: [] };
    case "notice":
      return { text: data.message, limits: [] };
    default:
      return null;
  }
}
