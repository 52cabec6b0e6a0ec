import { setTimeout as sleep } from "node:timers/promises";
import type { SandboxSpec } from "../engine/sandbox";
import type { Pool } from "./pool";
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

  /** Without `usePool`, it takes no warm sandbox and has none made. */
  constructor(
    private readonly pool: Pool,
    private readonly usePool: boolean,
  ) {}

  takeWarm(spec: SandboxSpec, tag: string): Promise<PreparedSandbox> | undefined {
    const { warm, refill } = this.usePool ? this.pool.take(spec, tag) : {};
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

  /** Leaves this sandbox to the caller, who must remove it. */
  keep(sandbox: PreparedSandbox): void {
    this.kept = sandbox;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await sleep(TIDY_AFTER_MS);
    if (this.used) this.refillOnce();
    await Promise.allSettled(
      this.sandboxes.map((made) => made.then((sandbox) => (sandbox === this.kept ? undefined : sandbox.retire()))),
    );
  }

  private refillOnce(): void {
    this.refill?.();
    this.refill = undefined;
  }
}
