import { EventEmitter } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { serviceId, type Limits, type Service, type ServiceKey } from "../contract";
import type { ContainerRecord } from "../engine/container";
import type { ContainerNews } from "../monitor/container-news";
import type { EngineConnection } from "../monitor/engine-connection";
import { serviceOf } from "../monitor/service-name";
import type { Logger } from "../util/logger";
import { attentionOf, SETTLE_MS } from "./attention";
import { FollowedContainer } from "./followed-container";
import type { ServiceHistory } from "./service-history";

const TICK_MS = 1000;
/** Developers' machines are full of containers that failed long ago. One that nobody saw end counts for this long. */
const UNSEEN_END_COUNTS_MS = 24 * 3_600_000;
/** A container that starts this soon after another of its service has ended is taken to replace it. */
const REPLACED_WITHIN_MS = 60_000;

export interface ServiceChanges {
  items: Service[];
  removed: ServiceKey[];
}

interface OnEngine {
  connection: EngineConnection;
  /** False until the connection has said which containers there are. */
  complete: boolean;
  containers: Map<string, FollowedContainer>;
}

/** Gathers every engine's containers into services, and says once a second which of those have changed. */
export class ServiceTracker extends EventEmitter<{ changed: [ServiceChanges] }> {
  private readonly engines = new Map<string, OnEngine>();
  private readonly lookups = new Set<Promise<void>>();
  private readonly timer = setInterval(() => this.tick(), TICK_MS).unref();
  /** Those of an engine that does not answer stay here, so that their attention keeps its time. */
  private known = new Map<string, Service>();
  /** By service, since a redeploy removes the old container before it starts the new one. */
  private readonly justEnded = new Map<string, { at: number; container: FollowedContainer }>();
  private told = new Map<string, Service>();

  constructor(
    news: ContainerNews,
    readonly history: ServiceHistory,
    private readonly log: Logger,
  ) {
    super();
    news.on("started", (start) => {
      const { connection, identity, service } = start.sandbox;
      if (!service) return;
      const container = this.follow(connection, identity.containerId, service);
      this.during(container.started(start, this.limitsReplacedIn(container.service)));
    });
    news.on("ended", (sandbox, end) => {
      const container = this.containersOn(sandbox.connection).get(sandbox.identity.containerId);
      if (container?.run?.sandbox !== sandbox) return;
      this.during(container.ended(end, sandbox.connection.engine));
      this.justEnded.set(container.service, { at: Date.now(), container });
    });
    news.on("stopped", (connection, id) => this.containersOn(connection).get(id)?.stopped());
    news.on("removed", (connection, id) => {
      const container = this.containersOn(connection).get(id);
      if (container) container.removed = true;
    });
    news.on("found", (connection, record) => this.during(this.found(connection, record)));
    news.on("listed", (connection, ids, at) => this.onListed(connection, ids, at));
  }

  /** Those that run, wait for a restart or need attention, on the engines that answer. Their logs are not yet hidden. */
  list(): Service[] {
    this.publish(Date.now());
    return [...this.told.values()];
  }

  /** As of the last second. */
  get latest(): Service[] {
    return [...this.told.values()];
  }

  containersOf(key: ServiceKey): FollowedContainer[] {
    const containers = [...(this.engines.get(key.engine)?.containers.values() ?? [])];
    return containers.filter(({ service }) => service === serviceId(key));
  }

  /** Follows a container that is not running, however long ago it ended. */
  adopt(connection: EngineConnection, record: ContainerRecord): Promise<void> {
    return this.follow(connection, record.id, serviceOf(record.name, record.labels)).found(record, connection.engine);
  }

  /** Resolves once what is being looked up in the database and in logs has come. */
  async settled(): Promise<void> {
    await Promise.all(this.lookups);
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.settled();
    await this.history.close();
  }

  /** A replica that runs again, or waits to, has not been replaced, and its limits may rightly differ from another's. */
  private limitsReplacedIn(service: string): Limits | null {
    const ended = this.justEnded.get(service)?.container;
    return ended && !ended.run && (ended.removed || !ended.end?.waiting) ? ended.lastLimits : null;
  }

  private async found(connection: EngineConnection, record: ContainerRecord): Promise<void> {
    const age = Date.now() - Date.parse(record.finishedAt ?? record.createdAt);
    const service = serviceId({ engine: connection.name, ...serviceOf(record.name, record.labels) });
    const counts =
      age < UNSEEN_END_COUNTS_MS || record.restart.when !== "never" || this.containersOn(connection).has(record.id);
    if (counts || (await this.history.store.pastOf(service, record.id)).length > 0)
      await this.adopt(connection, record);
  }

  private onListed(connection: EngineConnection, ids: ReadonlySet<string>, at: number): void {
    for (const container of this.containersOn(connection).values()) {
      // A run that an earlier connection watched, and that this one has no news of, has exited cleanly or is gone.
      if (container.run && container.run.sandbox.connection !== connection)
        [container.run, container.end] = [null, null];
      if (!container.run && !ids.has(container.containerId) && container.heardAt < at) container.removed = true;
    }
    (this.engines.get(connection.name) as OnEngine).complete = true;
  }

  private containersOn(connection: EngineConnection): Map<string, FollowedContainer> {
    const known = this.engines.get(connection.name);
    const containers = known?.containers ?? new Map<string, FollowedContainer>();
    const isNew = known?.connection !== connection && !(known && connection.signal.aborted);
    if (isNew) this.engines.set(connection.name, { connection, complete: false, containers });
    return containers;
  }

  private follow(
    connection: EngineConnection,
    containerId: string,
    name: Omit<ServiceKey, "engine">,
  ): FollowedContainer {
    const containers = this.containersOn(connection);
    const key = { engine: connection.name, ...name };
    const container = containers.get(containerId) ?? new FollowedContainer(containerId, key, this.history);
    containers.set(containerId, Object.assign(container, { key, removed: false }));
    return container;
  }

  private during(lookup: Promise<void>): void {
    const done: Promise<void> = lookup
      .catch((err: unknown) => this.log.warn({ err }, "cannot follow a service"))
      .finally(() => this.lookups.delete(done));
    this.lookups.add(done);
  }

  private tick(): void {
    const now = Date.now();
    for (const [service, { at }] of this.justEnded) if (now - at > REPLACED_WITHIN_MS) this.justEnded.delete(service);
    this.history.tick(now);
    this.publish(now);
  }

  private servicesOn({ containers }: OnEngine, now: number): [string, Service][] {
    const byService = new Map<string, FollowedContainer[]>();
    for (const container of containers.values()) {
      const { service, containerId } = container;
      if (container.matters(now)) byService.set(service, [...(byService.get(service) ?? []), container]);
      else containers.delete(containerId);
    }
    return [...byService].flatMap(([id, members]): [string, Service][] => {
      const facts = members.map((member) => member.facts());
      const attention = attentionOf(facts, now, this.known.get(id)?.attention);
      const sandboxIds = members.flatMap(({ run }) => run?.sandbox.identity.id ?? []);
      const mayReturn = members.some(
        ({ end, removed, heardAt }) =>
          !removed && end && (end.waiting || (now - heardAt < 2 * SETTLE_MS && end.crashed)),
      );
      const { key, image } = members.at(-1) as FollowedContainer;
      return sandboxIds.length + attention.length > 0 || mayReturn
        ? [[id, { ...key, image, sandboxIds, attention }]]
        : [];
    });
  }

  private publish(now: number): void {
    const watched = new Map(
      [...this.engines].filter(([, { connection, complete }]) => complete && !connection.signal.aborted),
    );
    const fresh = new Map([...watched.values()].flatMap((engine) => this.servicesOn(engine, now)));
    const changes = {
      items: [...fresh].flatMap(([id, service]) => (isDeepStrictEqual(service, this.told.get(id)) ? [] : service)),
      removed: [...this.told].flatMap(([id, { engine, group, name }]) =>
        fresh.has(id) ? [] : { engine, group, name },
      ),
    };
    this.known = new Map([...[...this.known].filter(([, { engine }]) => !watched.has(engine)), ...fresh]);
    this.told = fresh;
    if (changes.items.length + changes.removed.length > 0) this.emit("changed", changes);
  }
}
