import { EventEmitter } from "node:events";
import { LimitproofError, type EngineView } from "../contract";
import type { Engine, EngineEndpoint } from "../engine/engine";
import { within } from "../util/timeout";
import { EngineLink, type LinkDeps } from "./engine-link";
import { finishUnwatched } from "./observed-execution";

const DISCOVER_MS = 2000;
/** A daemon keeps the first of its names, so a later one gives the earlier ones this long to connect. */
const PRECEDENCE_MS = 1000;
const COMPARE_MS = 10_000;

/** Every engine that is watched. One that appears later is picked up; one that has answered is never forgotten. */
export class Fleet extends EventEmitter<{ changed: [] }> {
  private readonly links = new Map<string, EngineLink>();
  private readonly liveConnections = new Set<string>();
  private readonly timer: NodeJS.Timeout;
  private defaultName = "";

  constructor(
    private readonly findEndpoints: () => EngineEndpoint[],
    private readonly deps: Omit<LinkDeps, "liveConnections">,
  ) {
    super();
    this.discover();
    this.timer = setInterval(() => this.discover(), DISCOVER_MS);
    this.finishUnlinked();
  }

  list(): EngineLink[] {
    return [...this.links.values()];
  }

  /** The default engine when no name is given. */
  find(name = this.defaultName): EngineLink | undefined {
    return this.list().find((link) => link.answersTo(name));
  }

  get(name: string | undefined, code: "not-found" | "invalid-request" = "not-found"): EngineLink {
    const link = this.find(name);
    if (link) return link;
    const names = [...this.links.keys()].join(", ");
    throw new LimitproofError(code, `engine: there is no ${JSON.stringify(name)}; use one of: ${names}`);
  }

  view(link: EngineLink): EngineView {
    return { ...link.view(), isDefault: link.name === this.defaultName };
  }

  views(): EngineView[] {
    return this.list().map((link) => this.view(link));
  }

  /** Resolves once each engine has been tried. */
  async settled(): Promise<void> {
    await Promise.all(this.list().map((link) => link.settled));
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await Promise.all(this.list().map((link) => link.close()));
  }

  /** A link whose daemon is already watched becomes another name of the link that watches it. */
  private async claim(link: EngineLink, engine: Engine): Promise<boolean> {
    if (!link.everConnected) {
      const earlier = this.list().slice(0, this.list().indexOf(link));
      await within(PRECEDENCE_MS, Promise.all(earlier.map(({ settled }) => settled)));
      for (const other of this.list()) {
        if (!other.claimed || !(await within(COMPARE_MS, engine.isSameAs(other.claimed)))) continue;
        this.links.delete(link.name);
        other.addAlias(link.name);
        if (this.defaultName === link.name) this.defaultName = other.name;
        this.finishUnlinked();
        this.emit("changed");
        return false;
      }
    }
    link.claimed = engine;
    return true;
  }

  /** Closes the observed executions of engines that are no longer watched under that name. */
  private finishUnlinked(): void {
    for (const recording of this.deps.recorder.unfinished()) {
      const { kind, engine } = recording.execution;
      if (kind === "observed" && !this.links.has(engine)) finishUnwatched(recording, null);
    }
  }

  private discover(): void {
    const endpoints = this.findEndpoints();
    const before = [this.defaultName, ...this.links.keys()].join();
    for (const link of this.list()) {
      if (link.everConnected || endpoints.some(({ name }) => name === link.name)) continue;
      this.links.delete(link.name);
      void link.close();
    }
    for (const endpoint of endpoints.toSorted((a, b) => Number(b.isDefault) - Number(a.isDefault))) {
      const known = this.find(endpoint.name);
      if (known?.name === endpoint.name && !known.everConnected) known.endpoint = endpoint;
      if (known || this.list().some((link) => link.everConnected && link.endpoint.url === endpoint.url)) continue;
      const deps = { ...this.deps, liveConnections: this.liveConnections };
      const link = new EngineLink(endpoint, deps, (claimant, engine) => this.claim(claimant, engine));
      link.on("changed", () => this.emit("changed"));
      this.links.set(link.name, link);
    }
    // Once the default has answered it stays the default: code must not move to another engine while it is down.
    if (!this.find()?.everConnected) {
      const { name = "", url } = endpoints.find(({ isDefault }) => isDefault) ?? {};
      this.defaultName = (this.list().find((link) => link.endpoint.url === url) ?? this.find(name))?.name ?? "";
    }
    if (before !== [this.defaultName, ...this.links.keys()].join()) this.emit("changed");
  }
}
