import { ATTENTION_KINDS, formatBytes, formatCores, plural, type Attention, type AttentionKind } from "../contract";
import { formatGrowth } from "./growth";

const MINUTE_MS = 60_000;
/** For this long a kill, or the last of a loop of restarts, needs attention. */
export const LATELY_MS = 5 * MINUTE_MS;
/** So many ends in this time are a loop. */
export const LOOP = { ends: 3, withinMs: 15 * MINUTE_MS };
/** A removal, a replacement or the word that someone stopped it follows an end within this time. */
export const SETTLE_MS = 2000;
/** What "for a minute" means. Samples can be 5 s apart, so they need not cover all of it. */
export const STEADY = { forMs: MINUTE_MS, coveredMs: 54_000, freshMs: 6000 };
/** The first figure raises attention, and the second keeps it, so that a service on the edge does not flap. */
const THROTTLED_PERCENT = [50, 40] as const;
const NEAR_SHARE = [0.9, 0.85] as const;
const QUOTED_CHARS = 200;

export interface Use {
  at: number;
  throttledPercent: number | null;
  /** Without any file cache, which the kernel takes back before it kills. */
  memoryBytes: number | null;
  pids: number | null;
}

export interface Kill {
  at: number;
  count: number;
  /** Null unless it is the container's own limit that was met. */
  limitBytes: number | null;
  bytesPerSecond: number | null;
}

export interface End {
  at: number;
  summary: string;
  /** It ended badly, and nobody had asked it to end. */
  crashed: boolean;
  /** The engine is about to start it again. */
  waiting: boolean;
  outOfRestarts: boolean;
  lastLines: string[];
}

/** What is known of one of a service's containers. */
export interface ContainerFacts {
  createdAt: number;
  removed: boolean;
  running: {
    /** The limits that the kernel is known to hold, in cores, bytes and processes. */
    held: Record<"cpu" | "memory" | "pids", number | null>;
    frozen: boolean;
    /** The last output of a health check that fails. */
    failingCheck: string | null;
    lastMinute: readonly Use[];
  } | null;
  /** Of its last run that has ended. */
  end: End | null;
  kills: readonly Kill[];
  /** When it crashed, or was restarted by the engine. */
  loopEnds: readonly number[];
  restartCount: number;
  /** When its health check was last seen to begin failing. */
  unhealthyAt?: number;
}

type Found = { summary: string; since?: number; lastLines?: string[] } | undefined;
type Rule = (containers: readonly ContainerFacts[], now: number, already: boolean) => Found;
type Running = NonNullable<ContainerFacts["running"]>;

const sentence = (text: string): string => text.replace(/\.?$/, ".");
const latest = <T extends { at: number }>(items: T[]): T | undefined => items.toSorted((a, b) => b.at - a.at)[0];

/** A program's text as one short line, less its colours. */
export function quoted(text: string): string {
  const line = text
    .replace(/\p{Cc}\[[\d;]*m/gu, "")
    .replace(/[\p{Cc}\s]+/gu, " ")
    .trim();
  return `“${line.length > QUOTED_CHARS ? `${line.slice(0, QUOTED_CHARS).toWellFormed()}…` : line}”`;
}

/** Swarm and Kubernetes leave a crashed container where it is, and make another. */
function lastingCrash(containers: readonly ContainerFacts[], now: number): End | undefined {
  const crashes = containers.flatMap(({ running, removed, end }) =>
    !running && !removed && end?.crashed && !end.waiting && now - end.at >= SETTLE_MS ? end : [],
  );
  return latest(crashes.filter(({ at }) => !containers.some(({ createdAt }) => createdAt > at)));
}

/** A rule that looks at each running container by itself, and speaks of the first that it finds. */
function ofRunning(look: (running: Running, now: number, already: boolean, container: ContainerFacts) => Found): Rule {
  return (containers, now, already) =>
    containers.map((each) => each.running && look(each.running, now, already, each)).find(Boolean) ?? undefined;
}

/** One figure over the last minute, or nothing if it was not measured for all of that. */
function steady({ lastMinute }: Running, figure: Exclude<keyof Use, "at">, now: number): number[] {
  const uses = lastMinute.filter((use) => now - use.at <= STEADY.forMs && use[figure] !== null);
  const covered = now - (uses[0]?.at ?? now) >= STEADY.coveredMs && now - (uses.at(-1)?.at ?? 0) <= STEADY.freshMs;
  return covered ? uses.map((use) => use[figure] ?? 0) : [];
}

const RULES: Record<AttentionKind, Rule> = {
  down(containers, now) {
    const end = lastingCrash(containers, now);
    if (!end) return;
    const others = containers.filter(({ running }) => running).length;
    const parts = [
      sentence(end.summary),
      end.outOfRestarts && "It has run out of restarts.",
      others > 0 && `${plural(others, "other container")} of it ${others === 1 ? "runs" : "run"}.`,
    ];
    return { summary: parts.filter(Boolean).join(" "), since: end.at, lastLines: end.lastLines };
  },

  "oom-killed"(containers, now) {
    const kills = containers.flatMap((each) => each.kills).filter(({ at }) => now - at < LATELY_MS);
    const last = latest(kills);
    if (!last) return;
    const count = kills.reduce((sum, kill) => sum + kill.count, 0);
    const where = last.limitBytes === null ? "when memory ran out" : `at ${formatBytes(last.limitBytes)}`;
    const often = count > 1 ? `, ${count} times in ${plural(LATELY_MS / MINUTE_MS, "minute")}` : "";
    const growth = last.bytesPerSecond ? ` It grows ${formatGrowth(last.bytesPerSecond)} until it is killed.` : "";
    return { summary: `Killed ${where}${often}.${growth}`, since: Math.min(...kills.map(({ at }) => at)) };
  },

  frozen: ofRunning(({ frozen, held }) => {
    if (!frozen) return;
    const limit = held.memory === null ? "its" : `its ${formatBytes(held.memory)}`;
    return { summary: `It waits at ${limit} memory limit, with the OOM killer off, and does no work.` };
  }),

  restarting(containers, now) {
    const endsOf = ({ loopEnds }: ContainerFacts): number[] => loopEnds.filter((at) => now - at < LOOP.withinMs);
    // Three replicas that each crash once are no loop. Three containers that crash one after another are.
    const alive = containers.filter(({ running, end, removed }) => !removed && (running ?? end?.waiting));
    const worst = alive.toSorted((a, b) => endsOf(b).length - endsOf(a).length)[0];
    const looping = containers.filter((each) => each === worst || !alive.includes(each));
    const ends = looping.flatMap(endsOf);
    if (ends.length < LOOP.ends || now - Math.max(...ends) >= LATELY_MS) return;
    const end = latest(looping.flatMap((each) => each.end ?? []));
    if (!worst && (!end?.crashed || end.outOfRestarts || lastingCrash(containers, now))) return;
    const count = plural(Math.max(ends.length, worst?.restartCount ?? 0), "time");
    const summary = `Restarted ${count}.${end ? ` Last time: ${sentence(end.summary)}` : ""}`;
    return { summary, since: Math.min(...ends), lastLines: end?.lastLines };
  },

  unhealthy: ofRunning(({ failingCheck }, _now, _already, { unhealthyAt }) => {
    if (failingCheck === null) return;
    return {
      summary: `Its health check fails${failingCheck.trim() ? `: ${quoted(failingCheck)}` : ", and prints nothing."}`,
      since: unhealthyAt,
    };
  }),

  throttled: ofRunning((running, now, already) => {
    const shares = steady(running, "throttledPercent", now);
    const mean = shares.reduce((sum, share) => sum + share, 0) / shares.length;
    if (!(mean > THROTTLED_PERCENT[already ? 1 : 0])) return;
    const limit = running.held.cpu === null ? "" : `, at its limit of ${formatCores(running.held.cpu)}`;
    return {
      summary: `It has waited for CPU in ${Math.round(mean)}% of periods for a minute${limit}.`,
      since: now - STEADY.forMs,
    };
  }),

  "near-limit": ofRunning((running, now, already) => {
    const near = (
      figure: "memoryBytes" | "pids",
      limit: number | null,
      say: (used: number, limit: number) => string,
    ): string[] => {
      const least = (limit ?? Infinity) * NEAR_SHARE[already ? 1 : 0];
      if (limit === null || (running.lastMinute.at(-1)?.[figure] ?? 0) < least) return [];
      const used = steady(running, figure, now);
      return used.length > 0 && Math.min(...used) >= least ? [say(used.at(-1) ?? 0, limit)] : [];
    };
    const { memory, pids } = running.held;
    const parts = [
      ...near(
        "memoryBytes",
        running.frozen ? null : memory,
        (used, limit) => `Memory stays at ${formatBytes(used)} of ${formatBytes(limit)}.`,
      ),
      // A limit of one or two is always met, by a service that is meant never to fork.
      ...near(
        "pids",
        pids !== null && pids > 2 ? pids : null,
        (used, limit) => `Processes stay at ${used} of ${limit}.`,
      ),
    ];
    return parts.length > 0 ? { summary: parts.join(" "), since: now - STEADY.forMs } : undefined;
  }),
};

/** Why a service is sick, gravest first. `before` is the last answer, whose times are kept while their cause lasts. */
export function attentionOf(
  containers: readonly ContainerFacts[],
  now: number,
  before: readonly Attention[] = [],
): Attention[] {
  return ATTENTION_KINDS.flatMap((kind) => {
    const earlier = before.find((each) => each.kind === kind);
    const found = RULES[kind](containers, now, earlier !== undefined);
    if (!found) return [];
    const since = earlier?.since ?? new Date(found.since ?? now).toISOString();
    return { kind, summary: found.summary, since, lastLines: found.lastLines ?? [] };
  });
}
