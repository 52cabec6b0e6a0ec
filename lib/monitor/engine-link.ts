import { EventEmitter, setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { LimitproofError, type Cause, type EngineFacts, type EngineView, type Fix, type Host } from "../contract";
import type { Engine, EngineEndpoint } from "../engine/engine";
import type { Coverage } from "../store/coverage";
import { deferred } from "../util/deferred";
import { newId } from "../util/new-id";
import { unlessAborted, within } from "../util/timeout";
import { Collector, type CollectorDeps } from "./collector";
import { EngineConnection } from "./engine-connection";

const RETRY_MS = 1000;
const PING = { everyMs: 2000, timeoutMs: 10_000 };
const COVERAGE_MS = 10_000;
/** Reading a host from inside starts a container, so it is done seldom. */
const DIAGNOSE_EVERY_MS: Record<Host["readFrom"], number> = { host: 5000, engine: 60_000, inside: 600_000 };

export interface LinkDeps extends CollectorDeps {
  coverage: Coverage;
}

/** Keeps one engine connected, diagnosed and watched, through its outages. It emits `changed` when its view does. */
export class EngineLink extends EventEmitter<{ changed: [] }> {
  /** Null while the engine does not answer. */
  connection: EngineConnection | null = null;
  everConnected = false;
  /** Set earlier than `connection`: from the moment at which the engine is known to be no other link's. */
  claimed: Engine | null = null;
  private collector: Collector | null = null;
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
    public endpoint: EngineEndpoint,
    private readonly deps: LinkDeps,
    /** Resolves to false if another link already watches that daemon. */
    private readonly claim: (link: EngineLink, engine: Engine) => Promise<boolean>,
  ) {
    super();
    this.running = this.keepConnected();
  }

  get name(): string {
    return this.endpoint.name;
  }

  view(): Omit<EngineView, "isDefault"> {
    const { name, url, origin } = this.endpoint;
    const { since, facts, idleSandboxes, connection } = this;
    const trouble = connection ? { cause: null, fix: null } : this.trouble;
    const hosts = connection?.hosts ?? [];
    const rootless = facts?.rootless ?? null;
    return {
      name,
      aliases: [...this.aliases],
      url,
      origin,
      reachable: connection !== null,
      since,
      rootless,
      ...trouble,
      facts,
      hosts,
      idleSandboxes,
    };
  }

  /** The connection, or an error that says why there is none. */
  require(): EngineConnection {
    if (this.connection) return this.connection;
    const { cause, fix } = this.trouble;
    const parts = [`Engine ${this.name} does not answer.`, cause.message, fix?.summary, ...(fix?.commands ?? [])];
    throw new LimitproofError("engine-unreachable", parts.filter(Boolean).join(" "));
  }

  answersTo(name: string): boolean {
    return name === this.name || this.aliases.has(name);
  }

  addAlias(name: string): void {
    this.aliases.add(name);
    this.collector?.matchAgain();
  }

  setIdleSandboxes(count: number): void {
    if (count === this.idleSandboxes) return;
    this.idleSandboxes = count;
    this.emit("changed");
  }

  /** Diagnoses the hosts again now, or tries to connect now. */
  async recheck(): Promise<void> {
    if (this.connection) await this.connection.diagnose();
    else {
      this.wake.resolve();
      await this.attempt.promise;
    }
    this.emit("changed");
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
        const connectionId = newId();
        const engine = await unlessAborted(
          signal,
          this.endpoint.connect({ instanceId: this.deps.instanceId, connectionId }),
        );
        try {
          if (!(await unlessAborted(signal, this.claim(this, engine)))) return this.endAttempt();
          await this.watch(engine, connectionId);
        } finally {
          this.claimed = null;
          engine.close();
        }
      } catch (error) {
        if (!signal.aborted) this.noteTrouble(this.endpoint.explain(error));
      }
      this.endAttempt();
      if (!signal.aborted) await within(RETRY_MS, (this.wake = deferred()).promise);
    }
  }

  /** Throws when the connection is lost. */
  private async watch(engine: Engine, connectionId: string): Promise<void> {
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

    const connection = new EngineConnection(connectionId, this.name, this.aliases, engine, signal);
    this.deps.liveConnections.add(connectionId);
    try {
      await unlessAborted(signal, connection.diagnose());
      this.collector = new Collector(connection, this.deps);
      const { ended } = await unlessAborted(signal, this.collector.start());
      this.setConnection(connection);

      // A full disk must not look like a lost engine.
      const cover = (): Promise<void> => this.deps.coverage.extend(this.name).catch(() => {});
      await cover();
      this.endAttempt();
      this.repeat(signal, () => COVERAGE_MS, cover).catch(lose);
      this.repeat(
        signal,
        () => Math.max(DIAGNOSE_EVERY_MS.host, ...connection.hosts.map(({ readFrom }) => DIAGNOSE_EVERY_MS[readFrom])),
        async () => void ((await connection.diagnose()) && this.emit("changed")),
      ).catch(lose);
      await unlessAborted(signal, ended);
      throw new Error("the engine closed its event stream");
    } finally {
      lost.abort();
      this.deps.liveConnections.delete(connectionId);
      this.collector?.close();
      this.collector = null;
      engine.close();
      this.setConnection(null);
      await this.deps.coverage.end(this.name).catch(() => {});
    }
  }

  private async repeat(signal: AbortSignal, everyMs: () => number, task: () => Promise<void>): Promise<never> {
    for (;;) {
      await sleep(everyMs(), undefined, { signal });
      await task();
    }
  }

  private endAttempt(): void {
    this.attempt.resolve();
    this.attempt = deferred();
  }

  private setConnection(connection: EngineConnection | null): void {
    if (connection === this.connection) return;
    this.connection = connection;
    this.since = new Date().toISOString();
    this.trouble = { cause: { code: "connection-lost", message: "The connection to it was lost." }, fix: null };
    if (!connection) return;
    this.everConnected = true;
    this.facts = connection.engine.facts;
    this.deps.log.info({ engine: this.name, version: this.facts.version }, "engine connected");
    this.emit("changed");
  }

  private noteTrouble(trouble: { cause: Cause; fix: Fix }): void {
    if (isDeepStrictEqual(trouble, this.trouble)) return;
    this.trouble = trouble;
    this.deps.log.warn({ engine: this.name, cause: trouble.cause }, "engine unreachable");
    this.emit("changed");
  }
}
