import type { SandboxSpec } from "../engine/sandbox";
import type { Policy } from "../policy/policy";
import type { PreparedSandbox } from "./prepared-sandbox";

interface Entry {
  key: string;
  tag: string;
  /** The workspace whose files it holds. Nothing else may have it. */
  workspace: string | undefined;
  made: Promise<PreparedSandbox>;
  ready: boolean;
  expiry: NodeJS.Timeout;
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
  private closed = false;

  constructor(
    private readonly prepare: (spec: SandboxSpec) => Promise<PreparedSandbox>,
    private readonly rules: Policy["pool"],
    private readonly onCount: (idle: number) => void,
  ) {}

  /** `tag` is the name by which the spec's image was asked for. */
  take(spec: SandboxSpec, tag: string, workspace?: string): Taken {
    const key = keyOf(spec);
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
      for (let count = 0; count < replacements; count++) this.add(spec, tag, undefined, () => this.make(spec));
    };
    if (entry) this.forget(entry);
    return { warm: entry?.made, refill };
  }

  /** Makes a sandbox for one workspace's next step, in place of any earlier one. */
  stage(spec: SandboxSpec, tag: string, workspace: string, fill: (sandbox: PreparedSandbox) => Promise<void>): void {
    for (const entry of this.entries.filter((each) => each.workspace === workspace)) this.discard(entry);
    this.add(spec, tag, workspace, async () => {
      const sandbox = await this.make(spec);
      await fill(sandbox).catch(async (error: unknown) => {
        await sandbox.remove();
        throw error;
      });
      return sandbox;
    });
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

  private add(
    spec: SandboxSpec,
    tag: string,
    workspace: string | undefined,
    make: () => Promise<PreparedSandbox>,
  ): void {
    const key = keyOf(spec);
    if (this.closed) return;
    if (this.entries.length >= this.rules.size) {
      const oldestOther = this.entries.find((entry) => entry.key !== key || entry.workspace !== workspace);
      if (!oldestOther) return;
      this.discard(oldestOther);
    }
    const expiry = setTimeout(() => this.discard(entry), this.rules.idleMs);
    const entry: Entry = { key, tag, workspace, made: make(), ready: false, expiry };
    this.entries.push(entry);
    entry.made
      .then(({ holder, launcher }) => {
        entry.ready = true;
        this.count();
        return Promise.race([holder.channel.closed, launcher.ended]);
      })
      // The request that next needs this spec makes its own, and reports the failure.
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
