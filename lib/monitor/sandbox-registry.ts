import { EventEmitter } from "node:events";
import type { LiveMessage, Sample, Sandbox } from "../contract";
import type { EngineConnection } from "./engine-connection";
import type { LiveSandbox } from "./live-sandbox";

const GATHER_MS = 25;
/** Longer than a live stream's heartbeat, each of which counts as a look. */
const LOOK_LASTS_MS = 12_000;

/** A sandbox for the live stream, where evidence would be most of the bytes. */
export function withoutEvidence(sandbox: Sandbox): Sandbox {
  return { ...sandbox, verdicts: sandbox.verdicts.map((verdict) => ({ ...verdict, evidence: [] })) };
}

/** Every running sandbox on every engine. It emits the changes to them, gathered, as messages for viewers. */
export class SandboxRegistry extends EventEmitter<{ message: [LiveMessage] }> {
  private readonly byConnection = new WeakMap<EngineConnection, Map<string, LiveSandbox>>();
  private readonly sandboxes = new Map<string, LiveSandbox>();
  /** Those that viewers have been told of. A run that ends within one gathering is never announced. */
  private readonly announced = new Set<string>();
  private readonly changed = new Set<string>();
  private samples: { id: string; sample: Sample }[] = [];
  private timer: NodeJS.Timeout | null = null;
  private lookedAt = -Infinity;

  get size(): number {
    return this.sandboxes.size;
  }

  get isLookedAt(): boolean {
    return performance.now() - this.lookedAt < LOOK_LASTS_MS;
  }

  /** Call whenever gauges are given to someone. */
  noteLook(): void {
    this.lookedAt = performance.now();
  }

  list(): LiveSandbox[] {
    return [...this.sandboxes.values()];
  }

  get(id: string): LiveSandbox | undefined {
    return this.sandboxes.get(id);
  }

  /** For a new viewer. It will hear of the removal of each one, announced before or not. */
  snapshot(): Sandbox[] {
    for (const id of this.sandboxes.keys()) this.announced.add(id);
    return this.list().map((sandbox) => withoutEvidence(sandbox.view()));
  }

  /** Those that one connection watches, by their containers' ids. The map stays up to date. */
  through(connection: EngineConnection): ReadonlyMap<string, LiveSandbox> {
    return this.mapOf(connection);
  }

  add(sandbox: LiveSandbox): void {
    const { id, containerId } = sandbox.identity;
    this.sandboxes.set(id, sandbox);
    this.mapOf(sandbox.connection).set(containerId, sandbox);
    for (const event of ["verdicts", "renamed", "state"] as const) sandbox.on(event, () => this.touch(id));
    sandbox.on("measured", (_readings, sample) => {
      if (sample) this.samples.push({ id, sample });
      this.flushSoon();
    });
    this.touch(id);
  }

  /** Leaves a later run of the same container where it is. */
  remove(sandbox: LiveSandbox): void {
    const { id, containerId } = sandbox.identity;
    const ofConnection = this.mapOf(sandbox.connection);
    if (ofConnection.get(containerId) === sandbox) ofConnection.delete(containerId);
    if (this.sandboxes.get(id) === sandbox) this.sandboxes.delete(id);
    this.touch(id);
  }

  private mapOf(connection: EngineConnection): Map<string, LiveSandbox> {
    const map = this.byConnection.get(connection) ?? new Map<string, LiveSandbox>();
    this.byConnection.set(connection, map);
    return map;
  }

  private touch(id: string): void {
    this.changed.add(id);
    this.flushSoon();
  }

  private flushSoon(): void {
    this.timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  private flush(): void {
    this.timer = null;
    for (const id of this.changed) {
      const sandbox = this.sandboxes.get(id);
      if (sandbox) {
        this.announced.add(id);
        this.emit("message", { type: "sandbox", data: withoutEvidence(sandbox.view()) });
      } else if (this.announced.delete(id)) this.emit("message", { type: "sandbox-removed", data: { id } });
    }
    this.changed.clear();
    const items = this.samples.filter(({ id }) => this.sandboxes.has(id));
    this.samples = [];
    if (items.length > 0) this.emit("message", { type: "samples", data: { items } });
  }
}
