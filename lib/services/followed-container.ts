import { serviceId, type Limits, type ServiceKey } from "../contract";
import type { ContainerRecord } from "../engine/container";
import type { Engine } from "../engine/engine";
import type { RunEnd, RunStart } from "../monitor/container-news";
import { outputSince, outputUntil } from "../monitor/run-times";
import type { Mark } from "../store/service-store";
import { LOOP, type ContainerFacts, type End, type Kill } from "./attention";
import { FollowedRun, type RunListener } from "./followed-run";
import { isOutOfRestarts, recordedEnd, wasKilledForMemory } from "./recorded-end";
import type { ServiceHistory } from "./service-history";

const LAST_LINES = { kept: 10, read: 100, withinMs: 5000 };
/** An engine waits a minute at most before a restart. A container that ended longer ago is in no loop. */
const LONGEST_BACKOFF_MS = 65_000;

/** One container of a service, through all its runs and the times between them. */
export class FollowedContainer {
  run: FollowedRun | null = null;
  end: End | null = null;
  image = "unknown";
  removed = false;
  /** When there was last news of it. */
  heardAt = Date.now();
  /** Those with which its last run ended. Limits can change between runs, where no run sees it. */
  lastLimits: Limits | null = null;
  private record: ContainerRecord | null = null;
  private createdAt = 0;
  private kills: Kill[] = [];
  private loopEnds: number[] = [];
  private unhealthyAt: number | undefined;
  private executionId: string | null = null;

  constructor(
    readonly containerId: string,
    public key: ServiceKey,
    private readonly history: ServiceHistory,
  ) {}

  get service(): string {
    return serviceId(this.key);
  }

  /** Whether it still says anything of its service. */
  matters(now: number): boolean {
    const isLately = now - this.heardAt < LOOP.withinMs;
    if (!this.removed) return true;
    // The engine removes it by itself after every end, and whatever starts the next one makes a new container.
    return isLately && (this.record?.autoRemove ?? true) && this.kills.length + this.loopEnds.length > 0;
  }

  facts(): ContainerFacts {
    const { createdAt, removed, run, end, kills, loopEnds, record } = this;
    return {
      createdAt,
      removed,
      running: run?.facts() ?? null,
      end,
      kills,
      loopEnds,
      unhealthyAt: this.unhealthyAt,
      restartCount: record?.restart.count ?? 0,
    };
  }

  /** `replaced` has the limits of a container of the same service that has just ended. */
  async started(start: RunStart, replaced: Limits | null): Promise<void> {
    const { sandbox, recording, record, seenFromStart } = start;
    const listener: RunListener = {
      sample: (sample, limits) => this.history.addSample(this.service, this.containerId, sample, limits),
      mark: (kind, summary, more) => this.mark(kind, summary, more),
    };
    const isNew = this.record === null;
    this.know(record);
    [this.image, this.executionId] = [sandbox.identity.image, recording.execution.id];
    this.run = new FollowedRun(start, listener, record && (this.lastLimits ?? replaced));
    sandbox.on("renamed", () => (this.key = { ...this.key, ...sandbox.service }));
    if (seenFromStart) this.mark("start", `${sandbox.identity.name} started`);
    if (isNew && record && (!seenFromStart || record.restart.count > 0)) await this.recall(record);
  }

  async ended({ record, asked, announcedAt }: RunEnd, engine: Engine): Promise<void> {
    const { run } = this;
    if (!run) return;
    this.run = null;
    if (this.record) this.lastLimits = run.sandbox.limits;
    this.know(record);
    this.removed ||= record === null;
    run.countKills();

    const { summary, exitCode, startedAt, finishedAt, containerName } = run.recording.execution;
    const at = Date.parse(finishedAt ?? "");
    const restarts = record !== null && (record.running || record.restart.waiting || record.startedAt !== startedAt);
    const unseen = asked === null && record && !restarts ? recordedEnd(record, at) : null;
    const failed = Boolean(exitCode) && !asked && !this.record?.interactive;
    const crashed = unseen?.crashed ?? failed;
    const outOfRestarts = crashed && !restarts && record !== null && isOutOfRestarts(record);
    this.end = { at, summary, crashed, waiting: restarts && !asked, outOfRestarts, lastLines: [] };

    const loops = !asked && (crashed || (restarts && record.restart.when === "always"));
    const ofRun = { containerName: containerName ?? "", startedAt: startedAt ?? "", loops };
    this.mark(asked ? "stop" : crashed ? "crash" : "exit", summary, { at, run: ofRun });
    if (record && (crashed || loops)) await this.readLastLines(engine, record, this.end, ofRun.startedAt, announcedAt);
  }

  /** Someone has stopped it. */
  stopped(): void {
    const { end } = this;
    this.heardAt = Date.now();
    if (this.run || !(end?.crashed || end?.waiting)) return;
    this.mark("stop", "Stopped on request");
    this.end = { ...end, crashed: false, waiting: false };
  }

  /** Its record shows it stopped, which may be news. */
  async found(record: ContainerRecord, engine: Engine): Promise<void> {
    const isNew = this.record === null;
    const at = Date.parse(record.finishedAt ?? record.createdAt);
    const seen = !this.run && this.end && this.end.at >= at && record.startError === null ? this.end : null;
    this.run = null;
    this.know(record);
    this.image = record.image;
    // A stop that comes while it waits ends no process, and an engine may not announce it.
    if (seen) return seen.waiting && !record.restart.waiting ? this.stopped() : undefined;
    if (record.startedAt === null && record.startError === null) return;

    const past = isNew ? await this.recall(record) : [];
    if (this.run) return;
    const end = (this.end = recordedEnd(record, at));
    const stored =
      record.startError === null
        ? past.findLast((mark) => (mark.run ?? mark.kind === "stop") && mark.at >= at)
        : undefined;
    if (stored)
      Object.assign(end, {
        summary: stored.summary,
        crashed: stored.kind === "crash" && (end.crashed || record.restart.when === "never"),
      });
    else if (end.crashed && wasKilledForMemory(record)) {
      this.kills.push({ at, count: 1, limitBytes: null, bytesPerSecond: null });
    }
    if (end.crashed && record.startedAt !== null) await this.readLastLines(engine, record, end, record.startedAt, null);
  }

  private know(record: ContainerRecord | null): void {
    this.heardAt = Date.now();
    this.record = record ?? this.record;
    this.createdAt ||= record ? Date.parse(record.createdAt) : Date.now();
  }

  private mark(kind: Mark["kind"], summary: string, more: Partial<Mark> = {}): void {
    const { containerId, executionId } = this;
    const mark = { at: Date.now(), kind, count: 1, summary, containerId, executionId, ...more };
    this.history.addMark(this.service, mark);
    this.count(mark);
  }

  private count({ at, kind, count, kill, run }: Mark): void {
    const isLately = (time: number): boolean => at - time < LOOP.withinMs;
    // Whoever stops a container has seen to what came before.
    if (kind === "stop") [this.kills, this.loopEnds] = [[], []];
    if (kind === "unhealthy" || run) this.unhealthyAt = run ? undefined : at;
    if (kill) this.kills = [...this.kills.filter((each) => isLately(each.at)), { at, count, ...kill }];
    if (run?.loops) this.loopEnds = [...this.loopEnds.filter(isLately), at];
  }

  /** Takes in what an earlier server stored of it, and what the engine has counted. */
  private async recall({ restart, finishedAt }: ContainerRecord): Promise<Mark[]> {
    const before = Date.now();
    const past = (await this.history.store.pastOf(this.service, this.containerId)).filter(({ at }) => at < before);
    const since = { kills: this.kills, loopEnds: this.loopEnds };
    [this.kills, this.loopEnds] = [[], []];
    for (const mark of past) this.count(mark);
    const last = past.findLast(({ run }) => run);
    if (last)
      this.end ??= { ...last, crashed: last.kind === "crash", waiting: false, outOfRestarts: false, lastLines: [] };

    const endedAt = Date.parse(finishedAt ?? "");
    const isLooping = restart.count >= LOOP.ends && before - endedAt < LONGEST_BACKOFF_MS;
    while (isLooping && this.loopEnds.length < LOOP.ends) this.loopEnds.push(endedAt);
    this.kills.push(...since.kills);
    this.loopEnds.push(...since.loopEnds);
    return past;
  }

  /** They are kept in memory alone, since a log is stored only where the policy says so. */
  private async readLastLines(
    engine: Engine,
    record: ContainerRecord,
    end: End,
    startedAt: string,
    announcedAt: Date | null,
  ): Promise<void> {
    const since = outputSince({ ...record, startedAt, finishedAt: new Date(end.at).toISOString() });
    const range = { last: LAST_LINES.read, since, until: outputUntil(record, startedAt, announcedAt) };
    const lines: string[] = [];
    try {
      for await (const { text } of engine.readLog(record, range, AbortSignal.timeout(LAST_LINES.withinMs))) {
        if (text.trim() !== "") lines.push(text);
      }
    } catch {
      // The service's page says why a log cannot be read.
    }
    end.lastLines = lines.slice(-LAST_LINES.kept);
  }
}
