import type { SandboxSpec } from "../engine/sandbox";
import type { Policy } from "../policy/policy";
import type { PreparedSandbox } from "./prepared-sandbox";

interface Entry {
  key: string;
  tag: string;
  /** The workspace whose files it holds. Nothing else may have it. */
  workspace?: string;
  /** Its interpreter has been started, so only a request that brings a head start may have it. */
  isAhead: boolean;
  made: Promise<PreparedSandbox>;
  ready: boolean;
  expiry: NodeJS.Timeout;
}

type Fill = (sandbox: PreparedSandbox) => Promise<void>;

export interface Wanted {
  /** The name by which the spec's image was asked for. */
  tag: string;
  /** The token and the name of the workspace whose files a warm sandbox may already hold. */
  workspace?: string;
  /** Starts the interpreter in a warm sandbox. Given only for a request that can use one which is waiting. */
  headStart?: Fill;
}

export interface Taken {
  /** Made ahead of this request, so something may have changed it since. */
  warm: Promise<PreparedSandbox> | undefined;
  /** Starts to make its replacement. */
  refill: () => void;
}

const keyOf = ({ image, limits, runtime }: SandboxSpec): string => JSON.stringify([image.id, limits, runtime]);

/** Warm sandboxes on one connection to an engine, for whichever specs were used lately. */
export class Pool {
  /** Oldest first. */
  private entries: Entry[] = [];
  private readonly removals = new Set<Promise<void>>();
  /** Until when each spec's sandboxes get no head start, because one failed or a request could not use it. */
  private readonly plainUntil = new Map<string, number>();
  private closed = false;

  constructor(
    private readonly prepare: (spec: SandboxSpec) => Promise<PreparedSandbox>,
    private readonly rules: Policy["pool"],
    private readonly onCount: (idle: number) => void,
  ) {}

  take(spec: SandboxSpec, { tag, workspace, headStart }: Wanted): Taken {
    const key = keyOf(spec);
    if (!headStart) this.keepPlain(key);
    const outdated = ({ tag: other, key: otherKey }: Entry): boolean =>
      other === tag && !otherKey.includes(spec.image.id);
    for (const entry of this.entries.filter(outdated)) this.discard(entry);

    const fitting = this.entries.filter((entry) => entry.key === key);
    const staged = fitting.find((entry) => workspace !== undefined && entry.workspace === workspace);
    const empty = fitting.filter((entry) => entry.workspace === undefined);
    const entry = staged ?? empty.find(({ ready }) => ready) ?? empty[0];
    // Having to wait for one that is still being made shows that the spec could use one more.
    const replacements = staged ? 0 : entry && !entry.ready ? 2 : 1;
    const refill = (): void => {
      const fill = performance.now() < (this.plainUntil.get(key) ?? 0) ? undefined : headStart;
      for (let count = 0; count < replacements; count++) this.add(spec, { tag, isAhead: Boolean(fill) }, fill);
    };
    if (entry) this.forget(entry);
    return { warm: entry?.made, refill };
  }

  /** Makes a sandbox for one workspace's next step, in place of any earlier one. */
  stage(spec: SandboxSpec, tag: string, workspace: string, fill: Fill): void {
    for (const entry of this.entries.filter((each) => each.workspace === workspace)) this.discard(entry);
    this.add(spec, { tag, workspace, isAhead: false }, fill);
  }

  make(spec: SandboxSpec): Promise<PreparedSandbox> {
    return this.prepare(spec);
  }

  /** Resolves once its sandboxes are gone. */
  async close(): Promise<void> {
    this.closed = true;
    for (const entry of this.entries) this.discard(entry);
    await Promise.all(this.removals);
  }

  private keepPlain(key: string): void {
    const now = performance.now();
    for (const [other, until] of this.plainUntil) if (until < now) this.plainUntil.delete(other);
    this.plainUntil.set(key, now + this.rules.idleMs);
    for (const entry of this.entries.filter((each) => each.key === key && each.isAhead)) this.discard(entry);
  }

  private async makeFilled(spec: SandboxSpec, fill: Fill | undefined): Promise<PreparedSandbox> {
    const sandbox = await this.make(spec);
    await fill?.(sandbox).catch(async (error: unknown) => {
      await sandbox.remove();
      throw error;
    });
    return sandbox;
  }

  private add(spec: SandboxSpec, use: Pick<Entry, "tag" | "workspace" | "isAhead">, fill: Fill | undefined): void {
    const key = keyOf(spec);
    if (this.closed) return;
    if (this.entries.length >= this.rules.size) {
      const oldestOther = this.entries.find((entry) => entry.key !== key || entry.workspace !== use.workspace);
      if (!oldestOther) return;
      this.discard(oldestOther);
    }
    const expiry = setTimeout(() => this.discard(entry), this.rules.idleMs);
    const entry: Entry = { key, ...use, made: this.makeFilled(spec, fill), ready: false, expiry };
    this.entries.push(entry);
    entry.made
      .then(({ holder, launcher }) => {
        entry.ready = true;
        this.count();
        return Promise.race([holder.channel.closed, launcher.ended]);
      })
      // The request that next needs this spec makes its own, and reports the failure.
      .catch(() => {})
      .finally(() => {
        const waiting = this.entries.includes(entry);
        if (waiting) this.discard(entry);
        if (entry.isAhead && (waiting || !entry.ready)) this.keepPlain(key);
      });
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
