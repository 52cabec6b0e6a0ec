import { setImmediate as breathe } from "node:timers/promises";
import { MIB } from "../contract";
import type { RetentionRules } from "../policy/policy";
import type { Pruner } from "../store/pruner";
import type { Recorder } from "../store/recorder";
import type { Recording } from "../store/recording";
import type { Logger } from "../util/logger";
import { Serial } from "../util/serial";

const EVERY_MS = 15_000;
/** However full the database is, a caller has this long to fetch a result. */
const GRACE_MS = 60_000;
/** Pruning for size goes a little further than it must, so that it is not needed again at once. */
const SHRINK_TO = 0.9;
/** Flagged executions are safe from pruning for size up to this share, so that no flood of others pushes them out. */
const FLAGGED_SHARE = 0.5;
const SPARE_BYTES = MIB;
const TRIMMED = {
  code: "samples-pruned",
  message: "Retention has removed this run's oldest samples and events, so its charts start later than it did.",
};

export interface RetentionDeps {
  rules: RetentionRules;
  pruner: Pruner;
  recorder: Recorder;
  log: Logger;
}

/** Keeps the database within its ages and its size. */
export class Retention {
  private readonly passes = new Serial();
  private readonly noted = new WeakSet<Recording>();
  private timer: NodeJS.Timeout | undefined;
  private closed = false;
  private stuck = false;
  private removed = 0;

  constructor(private readonly deps: RetentionDeps) {}

  start(): void {
    const { rules, log } = this.deps;
    const next = (): void => {
      if (!this.closed) this.start();
    };
    const pass = (): Promise<void> =>
      this.prune(Date.now()).catch((error: unknown) => log.error({ err: error }, "cannot prune history"));
    this.timer = setTimeout(() => void pass().then(next), Math.min(EVERY_MS, rules.maxAgeMs, rules.samplesMaxAgeMs));
  }

  prune(now: number): Promise<void> {
    return this.passes.run(async () => {
      this.removed = 0;
      await this.byAge(now);
      await this.bySize(now);
      await this.giveBackSpace();
      if (this.removed > 0) this.deps.log.debug({ executions: this.removed }, "pruned history");
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.passes.run(async () => {});
  }

  private async byAge(now: number): Promise<void> {
    const { rules, pruner } = this.deps;
    await this.repeat(() => this.remove(false, now - rules.maxAgeMs));
    await this.repeat(() => this.remove(true, now - rules.flaggedMaxAgeMs));
    for (const recording of this.running()) {
      // The slack makes this rare and large, rather than a search of its events on every pass.
      const oldest = await pruner.oldestSample(recording.execution.id);
      if (oldest !== null && oldest < now - rules.samplesMaxAgeMs * 1.05) {
        await this.repeat(() => this.trim(recording, now - rules.samplesMaxAgeMs));
      }
    }
  }

  /** Moves a horizon forward from the oldest thing stored, removing what lies behind it. */
  private async bySize(now: number): Promise<void> {
    const { rules, pruner, log } = this.deps;
    const over = async (share: number): Promise<boolean> => (await pruner.size()).usedBytes > rules.maxBytes * share;
    if (!(await over(1))) {
      this.stuck = false;
      return;
    }
    const flaggedUntil = await this.flaggedBeyondShare();
    const latest = now - GRACE_MS;
    await this.repeat(async () => {
      const oldest = await this.oldest(flaggedUntil);
      if (oldest >= latest || !(await over(SHRINK_TO))) return 0;
      const horizon = Math.min(latest, oldest + Math.ceil((now - oldest) / 50));
      let rows = await this.remove(false, horizon);
      rows ||= await this.remove(true, Math.min(horizon, flaggedUntil));
      for (const recording of this.running()) rows += await this.trim(recording, horizon);
      return rows;
    });
    const wasStuck = this.stuck;
    this.stuck = await over(1);
    if (this.stuck && !wasStuck)
      log.warn("the database is over retention.maxSize, and what is left is too new to prune");
  }

  /** The time before which flagged executions no longer fit in their share. */
  private async flaggedBeyondShare(): Promise<number> {
    let room = this.deps.rules.maxBytes * FLAGGED_SHARE;
    for await (const batch of this.deps.pruner.flaggedSizes()) {
      for (const { endedAt, bytes } of batch) if ((room -= bytes) < 0) return endedAt + 1;
      await breathe();
    }
    return 0;
  }

  private async oldest(flaggedUntil: number): Promise<number> {
    const { pruner } = this.deps;
    const flagged = (await pruner.oldestEnd(true)) ?? Infinity;
    const times = [await pruner.oldestEnd(false), flagged < flaggedUntil ? flagged : null];
    for (const { execution } of this.running()) times.push(await pruner.oldestSample(execution.id));
    return Math.min(...times.map((time) => time ?? Infinity));
  }

  private async giveBackSpace(): Promise<void> {
    const { pruner } = this.deps;
    const { usedBytes, fileBytes } = await pruner.size();
    if (fileBytes - usedBytes < SPARE_BYTES) return;
    await this.repeat(() => pruner.release());
    await pruner.checkpoint();
  }

  private async remove(flagged: boolean, before: number): Promise<number> {
    const count = await this.deps.pruner.removeEnded(flagged, before);
    this.removed += count;
    return count;
  }

  private async trim(recording: Recording, before: number): Promise<number> {
    const { pruner } = this.deps;
    const { id, startedAt } = recording.execution;
    const rows = await pruner.trim(id, Date.parse(startedAt ?? ""), before);
    if (rows > 0 && !this.noted.has(recording)) {
      this.noted.add(recording);
      if (!(await pruner.hasNotice(id, TRIMMED.code))) recording.addEvent({ type: "notice", data: TRIMMED });
    }
    return rows;
  }

  private running(): Recording[] {
    return this.deps.recorder.unfinished().filter(({ execution }) => execution.state === "running");
  }

  /** Until a step does nothing, letting requests in between. */
  private async repeat(step: () => Promise<number>): Promise<void> {
    while (!this.closed && (await step()) > 0) await breathe();
  }
}
