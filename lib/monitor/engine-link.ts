import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { LimitproofError, type Cause, type EngineFacts, type EngineView, type Fix, type Host } from "../contract";
import { connect, explainUnreachable, type Connection } from "../engine/connect";
import type { Endpoint } from "../engine/discovery";
import type { Engine } from "../engine/engine";
import { inspectHost } from "../host/inspect-host";
import type { Coverage } from "../store/coverage";
import { abortable } from "../util/abortable";
import { deferred } from "../util/deferred";
import { newId } from "../util/new-id";
import { Signal } from "../util/signal";
import { within } from "../util/within";
import { Collector, type CollectorDeps } from "./collector";
import { OWNER_LABEL, SESSION_LABEL, type Session } from "./session";

const RETRY_MS = 1000;
const PING = { everyMs: 2000, timeoutMs: 10_000 };
const COVERAGE_MS = 10_000;
/** Reading a host from inside starts a container, so it is done seldom. */
const DIAGNOSE_EVERY_MS: Record<Host["readFrom"], number> = { host: 5000, engine: 60_000, inside: 600_000 };

export interface LinkDeps extends Omit<CollectorDeps, "session"> {
  coverage: Coverage;
}

export interface Connected {
  session: Session;
  collector: Collector;
}

/** Keeps one engine connected, diagnosed and watched, through its outages. */
export class EngineLink {
  readonly changed = new Signal();
  connected: Connected | null = null;
  everConnected = false;
  /** The connection that this link watches through, from the moment at which it is known to be no other link's. */
  connection: Connection | null = null;
  private readonly aliases = new Set<string>();
  private idleSandboxes = 0;
  private since = new Date().toISOString();
  private facts: EngineFacts | null = null;
  private trouble: { cause: Cause; fix: Fix | null } = {
    cause: { code: "connecting", message: "limitproof is connecting to it." },
    fix: null,
  };
  private attempt = deferred();
  private wake = deferred();
  private readonly closing = new AbortController();
  private readonly running: Promise<void>;
  /** Resolves once the first attempt to connect has succeeded or failed. */
  readonly settled = this.attempt.promise;

  constructor(
    public endpoint: Endpoint,
    private readonly deps: LinkDeps,
    /** Resolves to false if another link already watches that daemon. */
    private readonly claim: (link: EngineLink, connection: Connection) => Promise<boolean>,
  ) {
    this.running = this.keepConnected();
  }

  get name(): string {
    return this.endpoint.name;
  }

  view(): Omit<EngineView, "isDefault"> {
    const { name, url, origin } = this.endpoint;
    const { since, facts, idleSandboxes, connected } = this;
    const trouble = connected ? { cause: null, fix: null } : this.trouble;
    const hosts = connected ? [connected.session.host] : [];
    const rootless = facts?.rootless ?? null;
    return {
      name,
      aliases: [...this.aliases],
      url,
      origin,
      reachable: connected !== null,
      since,
      rootless,
      ...trouble,
      facts,
      hosts,
      idleSandboxes,
    };
  }

  /** The connection, or an error that says why there is none. */
  require(): Connected {
    if (this.connected) return this.connected;
    const { cause, fix } = this.trouble;
    const parts = [`Engine ${this.name} does not answer.`, cause.message, fix?.summary, ...(fix?.commands ?? [])];
    throw new LimitproofError("engine-unreachable", parts.filter(Boolean).join(" "));
  }

  answersTo(name: string): boolean {
    return name === this.name || this.aliases.has(name);
  }

  addAlias(name: string): void {
    this.aliases.add(name);
    this.connected?.collector.matchAgain();
  }

  setIdleSandboxes(count: number): void {
    if (count === this.idleSandboxes) return;
    this.idleSandboxes = count;
    this.changed.emit();
  }

  /** Diagnoses the host again now, or tries to connect now. */
  async recheck(): Promise<void> {
    if (this.connected) await this.diagnose(this.connected.session);
    else {
      this.wake.resolve();
      await this.attempt.promise;
    }
    this.changed.emit();
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.wake.resolve();
    await this.running;
  }

  private async keepConnected(): Promise<void> {
    const { signal } = this.closing;
    while (!signal.aborted) {
      try {
        const connection = await abortable(signal, connect(this.endpoint));
        try {
          if (!(await abortable(signal, this.claim(this, connection)))) return this.endAttempt();
          await this.watch(connection);
        } finally {
          this.connection = null;
          connection.engine.close();
        }
      } catch (error) {
        if (!signal.aborted) this.noteTrouble(explainUnreachable(this.endpoint, error));
      }
      this.endAttempt();
      if (!signal.aborted) await within(RETRY_MS, (this.wake = deferred()).promise);
    }
  }

  /** Throws when the connection is lost. */
  private async watch({ engine, facts }: Connection): Promise<void> {
    const lost = new AbortController();
    const { signal } = lost;
    setMaxListeners(0, signal);
    const lose = (error: unknown): void => lost.abort(error);
    this.closing.signal.addEventListener("abort", lose, { signal });
    this.repeat(
      signal,
      () => PING.everyMs,
      () => engine.ping(PING.timeoutMs),
    ).catch(lose);

    const id = newId();
    const { name, aliases, endpoint } = this;
    const labels = { [OWNER_LABEL]: this.deps.owner, [SESSION_LABEL]: id };
    this.deps.liveSessions.add(id);
    let collector: Collector | undefined;
    try {
      const host = await abortable(signal, inspectHost({ endpoint, engine, facts, labels }));
      const session: Session = { id, name, aliases, url: endpoint.url, labels, engine, facts, host, signal };
      collector = new Collector({ ...this.deps, session });
      const { ended } = await abortable(signal, collector.start());
      // After the collector is listening, so that it catches whatever this list misses.
      await abortable(signal, this.reap(engine));
      this.setConnected({ session, collector });

      // A full disk must not look like a lost engine.
      const cover = (): Promise<void> => this.deps.coverage.extend(this.name).catch(() => {});
      await cover();
      this.endAttempt();
      this.repeat(signal, () => COVERAGE_MS, cover).catch(lose);
      this.repeat(
        signal,
        () => DIAGNOSE_EVERY_MS[session.host.readFrom],
        () => this.diagnose(session),
      ).catch(lose);
      await abortable(signal, ended);
      throw new Error("the engine closed its event stream");
    } finally {
      lost.abort();
      this.deps.liveSessions.delete(id);
      collector?.close();
      engine.close();
      this.setConnected(null);
      await this.deps.coverage.end(this.name).catch(() => {});
    }
  }

  private async repeat(signal: AbortSignal, everyMs: () => number, task: () => Promise<void>): Promise<never> {
    for (;;) {
      await sleep(everyMs(), undefined, { signal });
      await task();
    }
  }

  /** No sandbox outlives its connection, so one that belongs to no living connection was left behind. */
  private async reap(engine: Engine): Promise<void> {
    const ids = new Set(await engine.listIds({ all: true, label: `${OWNER_LABEL}=${this.deps.owner}` }));
    for (const session of ids.size > 0 ? this.deps.liveSessions : []) {
      for (const id of await engine.listIds({ all: true, label: `${SESSION_LABEL}=${session}` })) ids.delete(id);
    }
    for (const containerId of ids) {
      engine.remove(containerId).catch((err: unknown) => this.deps.log.warn({ err, containerId }, "cannot remove"));
    }
  }

  private async diagnose(session: Session): Promise<void> {
    const host = await inspectHost({ ...session, endpoint: this.endpoint });
    if (session.signal.aborted) return;
    // A new object makes every sandbox's verdicts be taken again.
    session.host.checkedAt = host.checkedAt;
    if (isDeepStrictEqual(host, session.host)) return;
    session.host = host;
    this.changed.emit();
  }

  private endAttempt(): void {
    this.attempt.resolve();
    this.attempt = deferred();
  }

  private setConnected(connected: Connected | null): void {
    if (connected === this.connected) return;
    this.connected = connected;
    this.since = new Date().toISOString();
    this.trouble = { cause: { code: "connection-lost", message: "The connection to it was lost." }, fix: null };
    if (!connected) return;
    this.everConnected = true;
    this.facts = connected.session.facts;
    this.deps.log.info({ engine: this.name, version: this.facts.version }, "engine connected");
    this.changed.emit();
  }

  private noteTrouble(trouble: { cause: Cause; fix: Fix }): void {
    if (isDeepStrictEqual(trouble, this.trouble)) return;
    this.trouble = trouble;
    this.deps.log.warn({ engine: this.name, cause: trouble.cause }, "engine unreachable");
    this.changed.emit();
  }
}
