import { setImmediate as breathe } from "node:timers/promises";
import PQueue from "p-queue";
import { MIB, whyMoreIsKept, type RetentionView } from "../contract";
import type { DiskReserve } from "../store/disk-reserve";
import type { Pruner, Span } from "../store/pruner";
import type { Recorder } from "../store/recorder";
import type { Recording } from "../store/recording";
import type { Logger } from "../util/logger";
import type { RollUps } from "./roll-ups";
import type { RulesInForce } from "./rules-in-force";

const EVERY_MS = 15_000;
/** However full the database is, a caller has this long to fetch a result. */
const GRACE_MS = 60_000;
/** Pruning for size goes a little further than it must, so that it is not needed again at once. */
const SHRINK_TO = 0.9;
/** Flagged executions are safe from pruning for size up to this share, so that no flood of others pushes them out. */
const FLAGGED_SHARE = 0.5;
const SPARE_BYTES = MIB;
/** Cleaning the search index rewrites all of it, so it then rests for this many times as long as that took. */
const INDEX_REST = 100;
const TRIMMED = {
  code: "samples-pruned",
  message: "Retention has removed this run's oldest samples and events, so its charts start later than it did.",
};

export interface RetentionDeps {
  rulesInForce: RulesInForce;
  pruner: Pruner;
  rollUps: RollUps;
  recorder: Recorder;
  reserve: DiskReserve;
  log: Logger;
}

/** Keeps the database within its ages and its size. */
export class Retention {
  private readonly passes = new PQueue({ concurrency: 1 });
  private readonly noted = new WeakSet<Recording>();
  private timer: NodeJS.Timeout | undefined;
  private closed = false;
  private stuck = false;
  private removed = 0;
  private indexRestsUntil = 0;

  constructor(private readonly deps: RetentionDeps) {}

  /** Has the database remember its rules, warns if they are not the policy's, and starts pruning. */
  async start(): Promise<void> {
    const { log } = this.deps;
    await this.remember(Date.now());
    const reasons = whyMoreIsKept(await this.view(Date.now()));
    if (reasons.length > 0) log.warn(`${reasons.join(" ")} If the policy is meant as it is, run: limitproof prune`);
    this.pruneLater();
  }

  prune(now: number): Promise<void> {
    return this.passes.add(async () => {
      this.removed = 0;
      await this.remember(now);
      await this.byAge(now);
      await this.bySize(now);
      await this.cleanIndex(now);
      await this.giveBackSpace();
      await this.deps.pruner.emptyLog();
      if (this.removed > 0) this.deps.log.info({ executions: this.removed }, "pruned history");
    });
  }

  async view(now: number): Promise<RetentionView> {
    const { rulesInForce, pruner } = this.deps;
    const { configured } = rulesInForce;
    const { rules: inForce, heldUntil } = rulesInForce.at(now);
    const count = async (plain: number, flagged: number, workspaces: number): Promise<RetentionView["held"]> => ({
      executions:
        (await pruner.countEnded(false, { after: 0, before: plain })) +
        (await pruner.countEnded(true, { after: 0, before: flagged })),
      workspaces: await pruner.countWorkspaces({ after: 0, before: workspaces }),
    });
    return {
      configured,
      inForce,
      held: await count(heldUntil, heldUntil, heldUntil),
      overdue: await count(
        now - configured.maxAgeMs,
        now - configured.flaggedMaxAgeMs,
        now - configured.workspaceIdleMs,
      ),
      usedBytes: (await pruner.size()).usedBytes,
    };
  }

  /** Lets the policy's rules apply to all that is stored, from the next pass on. */
  async applyPolicy(by: string, now: number): Promise<void> {
    const { rulesInForce, reserve, log } = this.deps;
    await reserve.spendOn(() => rulesInForce.applyPolicy(now));
    this.indexRestsUntil = 0;
    log.info({ by, rules: rulesInForce.configured }, "the policy's retention was applied");
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.passes.onIdle();
  }

  private pruneLater(): void {
    if (this.closed) return;
    const { maxAgeMs, samplesMaxAgeMs } = this.deps.rulesInForce.configured;
    const pass = (): Promise<void> =>
      this.prune(Date.now()).catch((err: unknown) => this.deps.log.error({ err }, "cannot prune history"));
    this.timer = setTimeout(
      () => void pass().then(() => this.pruneLater()),
      Math.min(EVERY_MS, maxAgeMs, samplesMaxAgeMs),
    );
  }

  private async remember(now: number): Promise<void> {
    const { rulesInForce, log } = this.deps;
    await rulesInForce.remember(now).catch((err: unknown) => log.debug({ err }, "cannot store the retention rules"));
  }

  private async byAge(now: number): Promise<void> {
    const { rulesInForce, pruner } = this.deps;
    const { rules, heldUntil } = rulesInForce.at(now);
    await this.repeat(() => this.remove(false, { after: heldUntil, before: now - rules.maxAgeMs }));
    await this.repeat(() => this.remove(true, { after: heldUntil, before: now - rules.flaggedMaxAgeMs }));
    await this.deps.rollUps.byAge(now, { maxAgeMs: rules.maxAgeMs, heldUntil }, (step) => this.repeat(step));
    for (const recording of this.running()) {
      // The slack makes this rare and large, rather than a search of its events on every pass.
      const oldest = await pruner.oldestSample(recording.execution.id);
      if (oldest !== null && oldest > heldUntil && oldest < now - rules.samplesMaxAgeMs * 1.05) {
        await this.repeat(() => this.trim(recording, now - rules.samplesMaxAgeMs));
      }
    }
  }

  /** Moves a horizon forward from the oldest thing stored, removing what lies behind it. */
  private async bySize(now: number): Promise<void> {
    const { rulesInForce, pruner, log } = this.deps;
    const { rules } = rulesInForce.at(now);
    const over = async (share: number): Promise<boolean> => (await pruner.size()).usedBytes > rules.maxBytes * share;
    if (!(await over(1))) {
      this.stuck = false;
      return;
    }
    const flaggedUntil = await this.flaggedBeyondShare(rules.maxBytes);
    const latest = now - GRACE_MS;
    await this.repeat(async () => {
      const oldest = await this.oldest(flaggedUntil);
      if (oldest >= latest || !(await over(SHRINK_TO))) return 0;
      const horizon = Math.min(latest, oldest + Math.ceil((now - oldest) / 50));
      let rows = await this.remove(false, { after: 0, before: horizon });
      rows ||= await this.remove(true, { after: 0, before: Math.min(horizon, flaggedUntil) });
      for (const recording of this.running()) rows += await this.trim(recording, horizon);
      return rows + (await this.deps.rollUps.removeBefore(horizon));
    });
    const wasStuck = this.stuck;
    this.stuck = await over(1);
    if (this.stuck && !wasStuck)
      log.warn("the database is over retention.maxSize, and what is left is too new to prune");
  }

  /** The time before which flagged executions no longer fit in their share. */
  private async flaggedBeyondShare(maxBytes: number): Promise<number> {
    let room = maxBytes * FLAGGED_SHARE;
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
    times.push(await this.deps.rollUps.oldest());
    for (const { execution } of this.running()) times.push(await pruner.oldestSample(execution.id));
    return Math.min(...times.map((time) => time ?? Infinity));
  }

  private async cleanIndex(now: number): Promise<void> {
    if (now < this.indexRestsUntil) return;
    const started = performance.now();
    const shares = this.deps.pruner.cleanIndex();
    await this.repeat(async () => ((await shares.next()).done ? 0 : 1));
    this.indexRestsUntil = now + (performance.now() - started) * INDEX_REST;
  }

  private async giveBackSpace(): Promise<void> {
    const { pruner } = this.deps;
    if ((await pruner.size()).freeBytes < SPARE_BYTES) return;
    await this.repeat(() => pruner.release());
  }

  private async remove(flagged: boolean, span: Span): Promise<number> {
    const count = await this.deps.pruner.removeEnded(flagged, span);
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
