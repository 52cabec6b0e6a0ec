import type { LiveMessage, Sample, Sandbox } from "../contract";
import { Signal } from "../util/signal";
import type { WatchedSandbox } from "./watched-sandbox";

const GATHER_MS = 25;

/** A sandbox for the live stream, where evidence would be most of the bytes. */
export function withoutEvidence(sandbox: Sandbox): Sandbox {
  return { ...sandbox, verdicts: sandbox.verdicts.map((verdict) => ({ ...verdict, evidence: [] })) };
}

/** Every running sandbox on every engine, and the changes to them. */
export class Roster {
  readonly messages = new Signal<LiveMessage>();
  private readonly sandboxes = new Map<string, WatchedSandbox>();
  /** Those that viewers have been told of. A run that ends within one gathering is never announced. */
  private readonly announced = new Set<string>();
  private readonly changed = new Set<string>();
  private samples: { id: string; sample: Sample }[] = [];
  private timer: NodeJS.Timeout | null = null;

  list(): WatchedSandbox[] {
    return [...this.sandboxes.values()];
  }

  get(id: string): WatchedSandbox | undefined {
    return this.sandboxes.get(id);
  }

  /** For a new viewer. It will hear of the removal of each one, announced before or not. */
  snapshot(): Sandbox[] {
    for (const id of this.sandboxes.keys()) this.announced.add(id);
    return this.list().map((sandbox) => withoutEvidence(sandbox.view()));
  }

  add(sandbox: WatchedSandbox): void {
    const { id } = sandbox;
    this.sandboxes.set(id, sandbox);
    sandbox.changed.on(() => this.touch(id));
    sandbox.sampled.on((sample) => {
      this.samples.push({ id, sample });
      this.flushSoon();
    });
    this.touch(id);
  }

  remove(sandbox: WatchedSandbox): void {
    if (this.sandboxes.get(sandbox.id) === sandbox) this.sandboxes.delete(sandbox.id);
    this.touch(sandbox.id);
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
        this.messages.emit({ type: "sandbox", data: withoutEvidence(sandbox.view()) });
      } else if (this.announced.delete(id)) this.messages.emit({ type: "sandbox-removed", data: { id } });
    }
    this.changed.clear();
    const items = this.samples.filter(({ id }) => this.sandboxes.has(id));
    this.samples = [];
    if (items.length > 0) this.messages.emit({ type: "samples", data: { items } });
  }
}
