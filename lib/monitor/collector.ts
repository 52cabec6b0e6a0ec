import { setTimeout as sleep } from "node:timers/promises";
import type { ContainerEvent, ContainerRecord } from "../engine/engine";
import type { Recording } from "../store/recording";
import type { Logger } from "../util/logger";
import { Turns } from "../util/turns";
import { eventTime, isRunning } from "./container-state";
import { finishUnwatched, Observed, startOf, type ObservedDeps } from "./observed";
import { SIGKILL } from "./outcome";
import type { Roster } from "./roster";
import { OWNER_LABEL, SESSION_LABEL, type Session } from "./session";
import type { WatchedSandbox } from "./watched-sandbox";

const TICK_MS = 1000;
/** Past this many containers, streaming stats for each costs the daemon a good part of a core. */
const STATS_UP_TO = 24;
const LISTED_AT_ONCE = 8;
const LIST_EVERY_TICKS = 30;
/** A list can be ahead of the events that are on their way. */
const EVENTS_LAG_MS = 2000;
/** How long the record of a container that was created, but not yet started, is kept. */
const CREATED_FOR_MS = 30_000;
/** SIGINT, SIGQUIT, SIGKILL and SIGTERM. Others, such as SIGHUP, usually ask a service to reload. */
const ENDING_SIGNALS = [2, 3, SIGKILL, 15];

const startOfRun = ({ watched }: Observed): string => watched.parts.recording.execution.startedAt ?? "";

export interface CollectorDeps extends ObservedDeps {
  roster: Roster;
  owner: string;
  /** The ids of this server's connections that are open, to whichever engine. Two of them can lead to one daemon. */
  liveSessions: Set<string>;
  log: Logger;
}

/** Watches every container on one engine, for all viewers: one event stream and one clock. */
export class Collector {
  private readonly session: Session;
  private readonly sandboxes = new Map<string, WatchedSandbox>();
  private readonly observed = new Map<string, Observed>();
  private readonly created = new Map<string, ContainerRecord>();
  private readonly turns = new Turns();
  private readonly timer = setInterval(() => this.tick(), TICK_MS);
  private ticks = 0;

  constructor(private readonly deps: CollectorDeps) {
    this.session = deps.session;
  }

  /** Resolves once every running container is watched. `ended` settles when the engine's event stream does. */
  async start(): Promise<{ ended: Promise<void> }> {
    const { engine, signal } = this.session;
    const events = await engine.events(signal);
    const ended = (async () => {
      for await (const event of events) this.onEvent(event);
    })();
    ended.catch(() => {});

    await this.observeListed(await engine.listIds());
    for (const recording of this.unfinished()) {
      const id = recording.execution.containerId ?? "";
      await this.inOrder(id, () => this.finishIfEnded(recording, id));
    }
    return { ended };
  }

  add(sandbox: WatchedSandbox): void {
    this.sandboxes.set(sandbox.containerId, sandbox);
    this.deps.roster.add(sandbox);
  }

  remove(sandbox: WatchedSandbox): void {
    if (this.sandboxes.delete(sandbox.containerId)) this.deps.roster.remove(sandbox);
  }

  /** Matches the policy's rules against each observed container again, as the engine has gained a name. */
  matchAgain(): void {
    for (const { watched } of this.observed.values()) void watched.verify(() => watched.noteRenamed());
  }

  /** Observed executions stay unfinished: their containers may outlive the connection. */
  close(): void {
    clearInterval(this.timer);
    for (const observed of this.observed.values()) observed.close();
    for (const sandbox of this.sandboxes.values()) this.remove(sandbox);
  }

  private tick(): void {
    const crowded = this.sandboxes.size > STATS_UP_TO;
    const turn = ++this.ticks;
    if (turn % LIST_EVERY_TICKS === 0) {
      this.catchUp().catch((err: unknown) => this.deps.log.debug({ err }, "cannot list the containers"));
    }
    for (const [id, sandbox] of this.sandboxes) {
      sandbox.noteAwake();
      sandbox.gauges.tick(crowded);
      // Observed containers are checked every other second, half of them at a time. The id keeps each to its half.
      if (!this.observed.has(id) || (turn + id.charCodeAt(0)) % 2 === 0) sandbox.check();
    }
  }

  private async observeListed(ids: string[]): Promise<void> {
    for (let first = 0; first < ids.length; first += LISTED_AT_ONCE) {
      await Promise.all(
        ids.slice(first, first + LISTED_AT_ONCE).map((id) => this.inOrder(id, () => this.observe(id, null))),
      );
    }
  }

  /** Docker skips events for a slow subscriber and does not say so. The list shows any start or end that was missed. */
  private async catchUp(): Promise<void> {
    const before = [...this.observed];
    const listed = new Set(await this.session.engine.listIds());
    await sleep(EVENTS_LAG_MS, null, { signal: this.session.signal });
    for (const [id, observed] of before.filter(([id]) => !listed.has(id))) {
      await this.inOrder(id, async () => {
        if (this.observed.get(id) === observed) await this.abandon(observed);
      });
    }
    await this.observeListed([...listed].filter((id) => !this.sandboxes.has(id)));
  }

  private onEvent(event: ContainerEvent): void {
    const { ID: id, Attributes: attributes = {} } = event.Actor;
    const note = (watched: WatchedSandbox | undefined): void => {
      const signal = Number(attributes.signal ?? SIGKILL);
      if (event.Action === "oom") watched?.noteOom();
      else if (event.Action === "kill" && ENDING_SIGNALS.includes(signal)) watched?.noteSignal(signal);
      else if (event.Action === "die") watched?.endReported.resolve();
      else if (event.Action.startsWith("exec")) watched?.noteExec();
    };
    if (event.Action === "update" || event.Action === "rename") {
      void this.inOrder(id, async () => {
        const sandbox = this.sandboxes.get(id);
        await sandbox?.verify(() => sandbox.readRecord(null));
      });
    }
    if (attributes[OWNER_LABEL] === this.deps.owner) {
      note(this.sandboxes.get(id));
      // An engine that wakes from a hang carries out the calls of a connection that was given up long ago.
      const stray = event.Action === "create" && !this.deps.liveSessions.has(attributes[SESSION_LABEL] ?? "");
      if (stray) void this.inOrder(id, () => this.session.engine.remove(id));
      return;
    }

    const steps: Record<string, () => Promise<void> | void> = {
      create: () => this.remember(id),
      start: () => this.observe(id, event),
      die: () => this.end(id, event),
    };
    const step = Object.hasOwn(steps, event.Action) ? steps[event.Action] : undefined;
    void this.inOrder(id, step ?? (() => note(this.sandboxes.get(id))));
  }

  /** One container's events are handled in order; different containers do not wait for each other. */
  private async inOrder(id: string, step: () => Promise<void> | void): Promise<void> {
    const endTurn = await this.turns.take(id);
    try {
      if (!this.session.signal.aborted) await step();
    } catch (error) {
      if (!this.session.signal.aborted)
        this.deps.log.warn({ err: error, containerId: id }, "cannot follow a container");
    } finally {
      endTurn();
    }
  }

  /** A short `docker run --rm` can be gone by the time that its start is handled, so its record is taken early. */
  private async remember(id: string): Promise<void> {
    const record = await this.session.engine.inspect(id);
    if (record) this.created.set(id, record);
    setTimeout(() => this.created.delete(id), CREATED_FOR_MS).unref();
  }

  private async observe(containerId: string, event: ContainerEvent | null): Promise<void> {
    const known = this.observed.get(containerId);
    if (known && !event) return;
    const record = (await this.session.engine.inspect(containerId)) ?? this.created.get(containerId) ?? null;
    this.created.delete(containerId);
    if (record?.Config.Labels?.[OWNER_LABEL] === this.deps.owner || (!event && !isRunning(record))) return;

    const sighting = { containerId, record, event };
    const startedAt = startOf(sighting);
    if (known && startedAt <= startOfRun(known)) return;
    if (known) await this.abandon(known);
    const resumed = this.unfinished().find(
      ({ execution }) => execution.containerId === containerId && execution.startedAt === startedAt,
    );
    const observed = await Observed.start(this.deps, sighting, resumed);
    if (this.session.signal.aborted) return observed.close();
    this.observed.set(containerId, observed);
    this.add(observed.watched);
    if (observed.watched.parts.kernel) await observed.watched.gauges.measure();
    if (isRunning(record) && this.sandboxes.size <= STATS_UP_TO && event) observed.watched.gauges.tick(false);
  }

  private async end(id: string, event: ContainerEvent): Promise<void> {
    const observed = this.observed.get(id);
    // A list can show a container's next run before the end of its last one is announced.
    if (!observed || eventTime(event).toISOString() < startOfRun(observed)) return;
    this.forget(observed);
    const { exitCode, containerExitCode } = event.Actor.Attributes ?? {};
    const code = parseInt(exitCode ?? containerExitCode ?? "");
    await observed.end(Number.isNaN(code) ? null : code, eventTime(event));
  }

  /** Closes a run whose end was never announced. */
  private async abandon(observed: Observed): Promise<void> {
    this.forget(observed);
    observed.close();
    await this.finishIfEnded(observed.watched.parts.recording, observed.watched.containerId);
  }

  private forget({ watched }: Observed): void {
    this.observed.delete(watched.containerId);
    this.remove(watched);
  }

  private async finishIfEnded(recording: Recording, id: string): Promise<void> {
    if (this.observed.get(id)?.watched.parts.recording === recording || recording.execution.state === "finished")
      return;
    finishUnwatched(recording, await this.session.engine.inspect(id));
  }

  private unfinished(): Recording[] {
    const ours = ({ execution }: Recording): boolean =>
      execution.kind === "observed" && execution.engine === this.session.name && execution.state !== "finished";
    return this.deps.recorder.unfinished().filter(ours);
  }
}
