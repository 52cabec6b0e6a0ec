import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import type { ContainerEvent, ContainerRecord, Maker } from "../engine/container";
import type { Recording } from "../store/recording";
import type { Logger } from "../util/logger";
import { QueuesByKey } from "../util/take-turn";
import type { ContainerNews } from "./container-news";
import type { EngineConnection } from "./engine-connection";
import type { Demand } from "./gauges";
import { LateOomReports } from "./late-oom-reports";
import type { LiveSandbox } from "./live-sandbox";
import { finishUnwatched, ObservedExecution, type ObservedDeps } from "./observed-execution";
import { startOf, type StartEvent } from "./run-times";

const TICK_MS = 1000;
/** Past this many containers, streaming stats for each costs the daemon a good part of a core. */
const STATS_UP_TO = 24;
/** What one core can sample, over all engines. Past that, samples are spaced, but never so far that a chart shows a gap. */
const SAMPLING = { eachSecond: 1250, mostSkippedSeconds: 3 };
const LISTED_AT_ONCE = 8;
const LIST_EVERY_TICKS = 30;
/** A list can be ahead of the events that are on their way. */
const EVENTS_LAG_MS = 2000;
/** How long the record of a container that was created, but not yet started, is kept. */
const CREATED_FOR_MS = 30_000;

export interface CollectorDeps extends ObservedDeps {
  instanceId: string;
  news: ContainerNews;
  /** The ids of this server's connections that are open, to whichever engine. Two of them can lead to one daemon. */
  liveConnections: Set<string>;
  log: Logger;
}

/** Watches every container on one engine, for all viewers: one event stream and one clock. */
export class Collector {
  private readonly sandboxes: ReadonlyMap<string, LiveSandbox>;
  private readonly observed = new Map<string, ObservedExecution>();
  private readonly created = new Map<string, ContainerRecord>();
  /** The stopped containers that have been announced, and will not change without an event. */
  private readonly atRest = new Set<string>();
  /** When the last end of each container was announced. */
  private readonly lastEnds = new Map<string, Date>();
  private readonly lateOomReports = new LateOomReports();
  private readonly turns = new QueuesByKey();
  private readonly timer = setInterval(() => this.tick(), TICK_MS);
  private ticks = 0;

  constructor(
    private readonly connection: EngineConnection,
    private readonly deps: CollectorDeps,
  ) {
    this.sandboxes = deps.sandboxes.through(connection);
  }

  /** Resolves once every running container is watched. `ended` settles when the engine's event stream does. */
  async start(): Promise<{ ended: Promise<void> }> {
    const { engine, signal } = this.connection;
    const events = await engine.watch(signal);
    const ended = (async () => {
      for await (const event of events) this.onEvent(event);
    })();
    ended.catch(() => {});

    await this.observeListed(await engine.listRunning());
    for (const recording of this.unfinished()) {
      const id = recording.execution.containerId ?? "";
      await this.inOrder(id, () => this.finishIfEnded(recording, id));
    }
    await this.noteStopped();
    for (const { containerId, maker } of await engine.listOwn()) this.removeIfLeftBehind(containerId, maker);
    return { ended };
  }

  /** Matches the policy's rules against each observed container again, as the engine has gained a name. */
  matchAgain(): void {
    for (const observed of this.observed.values()) void observed.sandbox.verify(() => observed.matchRules());
  }

  /** Observed executions stay unfinished: their containers may outlive the connection. */
  close(): void {
    clearInterval(this.timer);
    for (const observed of this.observed.values()) observed.close();
    for (const sandbox of this.sandboxes.values()) this.deps.sandboxes.remove(sandbox);
  }

  private tick(): void {
    const demand = this.demand();
    const turn = ++this.ticks;
    if (turn % LIST_EVERY_TICKS === 0) {
      this.catchUp().catch((err: unknown) => this.deps.log.debug({ err }, "cannot list the containers"));
    }
    for (const sandbox of this.sandboxes.values()) {
      const { id, kind } = sandbox.identity;
      sandbox.noteAwake();
      sandbox.gauges.tick(kind === "managed" ? { ...demand, skipSeconds: 0 } : demand);
      // Observed containers are checked every other second, half of them at a time. The id keeps each to its half.
      if (kind === "managed" || (turn + id.charCodeAt(0)) % 2 === 0) sandbox.check();
    }
  }

  private demand(): Demand {
    const { isLookedAt: looked, size } = this.deps.sandboxes;
    const skipSeconds = Math.min(SAMPLING.mostSkippedSeconds, Math.floor(size / SAMPLING.eachSecond));
    return { crowded: this.sandboxes.size > STATS_UP_TO, looked, skipSeconds };
  }

  private async observeListed(ids: string[]): Promise<void> {
    const observeOne = (id: string) => () => this.inOrder(id, () => this.observe(id, null));
    await new PQueue({ concurrency: LISTED_AT_ONCE }).addAll(ids.map(observeOne));
  }

  /** An engine can skip events for a slow subscriber and not say so. The list shows any start or end that was missed. */
  private async catchUp(): Promise<void> {
    const before = [...this.observed];
    const listed = new Set(await this.connection.engine.listRunning());
    await sleep(EVENTS_LAG_MS, null, { signal: this.connection.signal });
    for (const [id, observed] of before.filter(([id]) => !listed.has(id))) {
      await this.inOrder(id, async () => {
        if (this.observed.get(id) === observed) await this.abandon(id, observed);
      });
    }
    await this.observeListed([...listed].filter((id) => !this.sandboxes.has(id)));
    await this.noteStopped();
  }

  /** Announces the containers that stopped unseen or never started, and says which ones there still are. */
  private async noteStopped(): Promise<void> {
    const { connection, deps, atRest } = this;
    const askedAt = Date.now();
    const stopped = await connection.engine.listStopped();
    const ids = new Set([...stopped.map(({ containerId }) => containerId), ...this.observed.keys()]);
    for (const known of [atRest, this.lastEnds]) for (const id of known.keys()) if (!ids.has(id)) known.delete(id);
    const announce = async (id: string): Promise<void> => {
      const record = this.observed.has(id) ? null : await connection.engine.describe(id);
      if (!record || record.running || record.maker) return;
      if (!record.restart.waiting && (record.startedAt ?? record.startError)) atRest.add(id);
      deps.news.emit("found", connection, record);
    };
    const unknown = stopped.flatMap(({ containerId, clean }) => (clean || atRest.has(containerId) ? [] : containerId));
    await new PQueue({ concurrency: LISTED_AT_ONCE }).addAll(
      unknown.map((id) => () => this.inOrder(id, () => announce(id))),
    );
    if (!connection.signal.aborted) deps.news.emit("listed", connection, ids, askedAt);
  }

  private onEvent(event: ContainerEvent): void {
    const { containerId: id, maker } = event;
    if (event.type === "changed") void this.inOrder(id, () => this.sandboxes.get(id)?.refresh());
    else if (maker?.instanceId !== this.deps.instanceId) {
      // The report would otherwise wait its turn behind the end that it explains.
      const oomFollows = this.lateOomReports.follows(event);
      void this.inOrder(id, () => this.onObservedEvent(event, oomFollows));
    }
    // An engine that wakes from a hang carries out the calls of a connection that was given up long ago.
    else if (event.type === "created") this.removeIfLeftBehind(id, maker);
    else this.sandboxes.get(id)?.noteEvent(event);
  }

  private async onObservedEvent(event: ContainerEvent, oomFollows: Promise<boolean>): Promise<void> {
    const id = event.containerId;
    if (event.type === "created") return this.remember(id);
    if (event.type === "started") return this.observe(id, event);
    if (event.type === "stopped" || event.type === "removed")
      return void this.deps.news.emit(event.type, this.connection, id);
    if (event.type !== "ended") return this.sandboxes.get(id)?.noteEvent(event);

    this.lastEnds.set(id, event.at);
    const observed = this.observed.get(id);
    // A list can show a container's next run before the end of its last one is announced.
    if (!observed || event.at.toISOString() < observed.sandbox.identity.startedAt) return;
    this.observed.delete(id);
    const end = await observed.end(event.exitCode, event.at, oomFollows);
    this.deps.news.emit("ended", observed.sandbox, end);
  }

  /** No sandbox outlives its connection, so one that belongs to no living connection was left behind. */
  private removeIfLeftBehind(id: string, { connectionId }: Maker): void {
    if (!this.deps.liveConnections.has(connectionId)) void this.inOrder(id, () => this.connection.engine.remove(id));
  }

  /** One container's events are handled in order; different containers do not wait for each other. */
  private async inOrder(containerId: string, step: () => Promise<void> | void): Promise<void> {
    const { signal } = this.connection;
    using _turn = await this.turns.take(containerId);
    try {
      if (!signal.aborted) await step();
    } catch (err) {
      if (!signal.aborted) this.deps.log.warn({ err, containerId }, "cannot follow a container");
    }
  }

  /** A short job can be removed by the time that its start is handled, so its record is taken early. */
  private async remember(id: string): Promise<void> {
    const record = await this.connection.engine.describe(id);
    if (record) this.created.set(id, record);
    setTimeout(() => this.created.delete(id), CREATED_FOR_MS).unref();
  }

  private async observe(containerId: string, event: StartEvent | null): Promise<void> {
    const { connection, deps } = this;
    const known = this.observed.get(containerId);
    if (known && !event) return;
    const record = (await connection.engine.describe(containerId)) ?? this.created.get(containerId) ?? null;
    this.created.delete(containerId);
    const seen = event ?? (record?.running ? record : null);
    if (!seen || record?.maker?.instanceId === deps.instanceId) return;

    const startedAt = startOf(record, event);
    if (known && startedAt <= known.sandbox.identity.startedAt) return;
    if (known) await this.abandon(containerId, known);
    const resumed = this.unfinished().find(
      ({ execution }) => execution.containerId === containerId && execution.startedAt === startedAt,
    );
    const container = { containerId, host: seen.host, record, event, earlierEnd: this.lastEnds.get(containerId) };
    const observed = await ObservedExecution.start(connection, deps, container, resumed);
    if (connection.signal.aborted) return observed.close();
    this.observed.set(containerId, observed);
    this.atRest.delete(containerId);
    const { sandbox, recording } = observed;
    deps.news.emit("started", { sandbox, recording, record, seenFromStart: event !== null, resumed: Boolean(resumed) });
    const { gauges } = observed.sandbox;
    await gauges.measureKernel();
    if (record?.running && event && !this.demand().crowded) gauges.tick(this.demand());
  }

  /** Closes a run whose end was never announced. */
  private async abandon(id: string, observed: ObservedExecution): Promise<void> {
    this.observed.delete(id);
    observed.close();
    await this.finishIfEnded(observed.recording, id);
    const record = await this.connection.engine.describe(id);
    this.deps.news.emit("ended", observed.sandbox, { record, asked: null, announcedAt: null });
  }

  private async finishIfEnded(recording: Recording, id: string): Promise<void> {
    if (this.observed.get(id)?.recording === recording || recording.execution.state === "finished") return;
    finishUnwatched(recording, await this.connection.engine.describe(id));
  }

  private unfinished(): Recording[] {
    const ours = ({ execution }: Recording): boolean =>
      execution.kind === "observed" && execution.engine === this.connection.name && execution.state !== "finished";
    return this.deps.recorder.unfinished().filter(ours);
  }
}
