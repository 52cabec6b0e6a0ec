import { LimitproofError, type EngineView } from "../contract";
import { discoverEndpoints, type ExplicitEngine } from "../engine/discovery";
import { Signal } from "../util/signal";
import { EngineLink, type LinkDeps } from "./engine-link";
import { finishUnwatched } from "./observed";

const DISCOVER_MS = 2000;

/** Every engine that is watched. One that appears later is picked up; one that has answered is never forgotten. */
export class Fleet {
  /** Some engine's view changed. */
  readonly changed = new Signal();
  private readonly links = new Map<string, EngineLink>();
  private readonly timer: NodeJS.Timeout;
  private defaultName = "";

  constructor(
    private readonly explicit: readonly ExplicitEngine[],
    private readonly deps: LinkDeps,
  ) {
    this.discover();
    this.timer = setInterval(() => this.discover(), DISCOVER_MS);
    for (const recording of deps.recorder.unfinished()) {
      const { kind, engine } = recording.execution;
      if (kind !== "observed" || this.links.has(engine)) continue;
      finishUnwatched(recording, null);
    }
  }

  list(): EngineLink[] {
    return [...this.links.values()];
  }

  /** The default engine when no name is given. */
  find(name = this.defaultName): EngineLink | undefined {
    return this.links.get(name);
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

  private discover(): void {
    const endpoints = discoverEndpoints(this.explicit);
    const before = [this.defaultName, ...this.links.keys()].join();
    for (const link of this.list()) {
      if (link.everConnected || endpoints.some(({ name }) => name === link.name)) continue;
      this.links.delete(link.name);
      void link.close();
    }
    for (const endpoint of endpoints) {
      const known = this.links.get(endpoint.name);
      if (known && !known.everConnected) known.endpoint = endpoint;
      if (known || this.list().some((link) => link.everConnected && link.endpoint.url === endpoint.url)) continue;
      const link = new EngineLink(endpoint, this.deps);
      link.changed.on(() => this.changed.emit());
      this.links.set(link.name, link);
    }
    // Once the default has answered it stays the default: code must not move to another engine while it is down.
    if (!this.find()?.everConnected) {
      const url = endpoints.find(({ isDefault }) => isDefault)?.url;
      this.defaultName = this.list().find((link) => link.endpoint.url === url)?.name ?? "";
    }
    if (before !== [this.defaultName, ...this.links.keys()].join()) this.changed.emit();
  }
}
