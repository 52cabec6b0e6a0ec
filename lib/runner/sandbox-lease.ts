import { setTimeout as sleep } from "node:timers/promises";
import type { Limits } from "../contract";
import type { SandboxSpec } from "../engine/sandbox";
import type { Pool, Wanted } from "./pool";
import type { PreparedSandbox } from "./prepared-sandbox";

/** Making a sandbox takes most of a core, which a short program should not have to share. */
const REFILL_AFTER_MS = 150;
/** Likewise, the caller gets its answer before the engine is put to work again. */
const TIDY_AFTER_MS = 10;

/** The sandboxes that one execution takes or has made. They are removed when the lease is disposed of, ready or not. */
export class SandboxLease implements AsyncDisposable {
  private readonly sandboxes: Promise<PreparedSandbox>[] = [];
  private refill: (() => void) | undefined;
  private used = false;
  private kept: PreparedSandbox | undefined;
  private taken: { spec: SandboxSpec; tag: string } | undefined;
  private staging: (() => void) | undefined;

  /** With null for `wanted`, it takes no warm sandbox and has none made. */
  constructor(
    private readonly pool: Pool,
    private readonly wanted: Omit<Wanted, "tag"> | null,
  ) {}

  takeWarm(spec: SandboxSpec, tag: string): Promise<PreparedSandbox> | undefined {
    const { warm, refill } = this.wanted ? this.pool.take(spec, { ...this.wanted, tag }) : {};
    this.taken = { spec, tag };
    this.refill = refill;
    if (warm) this.sandboxes.push(warm);
    return warm;
  }

  make(spec: SandboxSpec): Promise<PreparedSandbox> {
    const made = this.pool.make(spec);
    this.sandboxes.push(made);
    return made;
  }

  /** Call when the code goes in. The pool then replaces the sandbox; one whose spec fails is not worth replacing. */
  markUsed(): void {
    this.used = true;
    setTimeout(() => this.refillOnce(), REFILL_AFTER_MS);
  }

  /** Has a sandbox filled for the workspace's next step, once this one has been answered. */
  stageNext(limits: Limits, fill: (sandbox: PreparedSandbox) => Promise<void>): void {
    const [taken, workspace] = [this.taken, this.wanted?.workspace];
    if (!taken || workspace === undefined) return;
    this.staging = () => this.pool.stage({ ...taken.spec, limits }, taken.tag, workspace, fill);
  }

  /** Leaves this sandbox to the caller, who must remove it. */
  keep(sandbox: PreparedSandbox): void {
    this.kept = sandbox;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await sleep(TIDY_AFTER_MS);
    if (this.used) this.refillOnce();
    this.staging?.();
    await Promise.allSettled(
      this.sandboxes.map((made) => made.then((sandbox) => (sandbox === this.kept ? undefined : sandbox.retire()))),
    );
  }

  private refillOnce(): void {
    this.refill?.();
    this.refill = undefined;
  }
}
