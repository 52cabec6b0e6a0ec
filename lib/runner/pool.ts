import type { Policy } from "../policy/policy";
import { makeSandbox, type Sandbox, type SandboxDeps } from "./sandbox";
import type { SandboxPlan } from "./sandbox-spec";

interface Entry {
  key: string;
  tag: string;
  made: Promise<Sandbox>;
  ready: boolean;
  expiry: NodeJS.Timeout;
}

export interface Taken {
  /** Made ahead of this request, so something may have changed it since. */
  warm: Promise<Sandbox> | undefined;
  /** Starts to make its replacement. */
  refill: () => void;
}

const keyOf = ({ image, limits, runtime }: SandboxPlan): string => JSON.stringify([image.Id, limits, runtime]);

/** Warm sandboxes on one connection to an engine, for whichever plans were used lately. */
export class Pool {
  /** Oldest first. */
  private entries: Entry[] = [];
  private readonly removals = new Set<Promise<void>>();
  private closed = false;

  constructor(
    private readonly deps: SandboxDeps,
    private readonly rules: Policy["pool"],
    private readonly onCount: (idle: number) => void,
  ) {
    deps.session.signal.addEventListener("abort", () => void this.close());
  }

  /** `tag` is the name by which the plan's image was asked for. */
  take(plan: SandboxPlan, tag: string): Taken {
    const key = keyOf(plan);
    const outdated = ({ tag: other, key: otherKey }: Entry): boolean =>
      other === tag && !otherKey.includes(plan.image.Id);
    for (const entry of this.entries.filter(outdated)) this.discard(entry);

    const fitting = this.entries.filter((entry) => entry.key === key);
    const entry = fitting.find(({ ready }) => ready) ?? fitting[0];
    // Having to wait for one that is still being made shows that the plan could use one more.
    const replacements = entry && !entry.ready ? 2 : 1;
    const refill = (): void => {
      for (let count = 0; count < replacements; count++) this.add(plan, tag);
    };
    if (entry) this.forget(entry);
    return { warm: entry?.made, refill };
  }

  make(plan: SandboxPlan): Promise<Sandbox> {
    return makeSandbox(this.deps, plan);
  }

  /** Resolves once its sandboxes are gone. */
  async close(): Promise<void> {
    this.closed = true;
    for (const entry of this.entries) this.discard(entry);
    await Promise.all(this.removals);
  }

  private add(plan: SandboxPlan, tag: string): void {
    const key = keyOf(plan);
    if (this.closed) return;
    if (this.entries.length >= this.rules.size) {
      const oldestOther = this.entries.find((entry) => entry.key !== key);
      if (!oldestOther) return;
      this.discard(oldestOther);
    }
    const expiry = setTimeout(() => this.discard(entry), this.rules.idleMs);
    const entry: Entry = { key, tag, made: this.make(plan), ready: false, expiry };
    this.entries.push(entry);
    entry.made
      .then(({ holder, launcher }) => {
        entry.ready = true;
        this.count();
        return Promise.race([holder.channel.closed, launcher.ended]);
      })
      // The request that next needs this plan makes its own, and reports the failure.
      .catch(() => {})
      .finally(() => this.entries.includes(entry) && this.discard(entry));
  }

  private discard(entry: Entry): void {
    this.forget(entry);
    const removal = entry.made.then((sandbox) => sandbox.remove()).catch(() => {});
    this.removals.add(removal);
    void removal.then(() => this.removals.delete(removal));
  }

  private forget(entry: Entry): void {
    clearTimeout(entry.expiry);
    this.entries = this.entries.filter((other) => other !== entry);
    this.count();
  }

  private count(): void {
    this.onCount(this.entries.filter(({ ready }) => ready).length);
  }
}
