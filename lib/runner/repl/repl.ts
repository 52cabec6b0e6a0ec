import PQueue from "p-queue";
import { formatDuration, type Repl as ReplView } from "../../contract";
import type { Ending } from "../../monitor/ending";
import type { Stop } from "../../monitor/outcome";
import type { Policy } from "../../policy/policy";
import type { Recording } from "../../store/recording";
import { takeTurn } from "../../util/take-turn";
import type { RunContext } from "../run-context";
import type { Stopper } from "../stopper";
import { ReplSandbox } from "./repl-sandbox";
import { deliverStep, runStep, verifyRepl } from "./run-step";
import type { Terms } from "./terms";

/** One step's place in a REPL, from when it is accepted until it is disposed of. */
export interface ReplTicket extends Disposable {
  /** Resolves once the steps that asked before have ended. */
  takeTurn: (stopper: Stopper) => Promise<void>;
  run: (context: RunContext) => Promise<Ending>;
  /** Records, as the step ends, whether the next one will have its variables. */
  noteState: (recording: Recording) => void;
}

/** A name, and the interpreters that follow each other under it. */
export class Repl {
  /** Of its last interpreter, or of the steps that wait for its first. */
  terms: Terms | null = null;
  private startedWith: Terms | null = null;
  private sandbox: ReplSandbox | null = null;
  private readonly turns = new PQueue({ concurrency: 1 });
  private readonly tickets = new Map<ReplTicket, Stopper | null>();
  private ended: Stop | null = null;
  private usedAt = Date.now();
  private expiry: NodeJS.Timeout | undefined;

  constructor(
    readonly caller: string,
    readonly name: string,
    private readonly rules: Policy["repls"],
  ) {}

  /** It has an interpreter, or a step that will make one. */
  get isActive(): boolean {
    return this.living !== null || this.tickets.size > 0;
  }

  view(): ReplView | null {
    if (!this.living || !this.terms) return null;
    const { first, steps, startedAt } = this.living;
    const { engine, image, workspace } = first.request;
    const { language, profile } = this.terms;
    return {
      ...{ name: this.name, caller: this.caller, language, engine, image, profile, workspace, steps },
      sandboxId: first.sandboxId ?? "",
      containerName: first.containerName ?? "",
      busy: this.tickets.size > 0,
      startedAt: startedAt.toISOString(),
      expiresAt: new Date(this.expiresAt(this.living).at).toISOString(),
    };
  }

  admit(terms: Terms): ReplTicket {
    let turn: Disposable | undefined;
    const ticket: ReplTicket = {
      takeTurn: async (stopper) => {
        this.tickets.set(ticket, stopper);
        if (this.ended) stopper.stop(this.ended);
        turn = await takeTurn(this.turns, { signal: stopper.signal });
      },
      run: (context) => this.run(context),
      noteState: (recording) => this.noteState(recording),
      [Symbol.dispose]: () => {
        if (!this.tickets.delete(ticket)) return;
        turn?.[Symbol.dispose]();
        if (turn) this.usedAt = Date.now();
        if (this.tickets.size === 0) this.rest();
      },
    };
    this.terms = terms;
    this.tickets.set(ticket, null);
    clearTimeout(this.expiry);
    return ticket;
  }

  /** Stops its steps, waiting ones too, and resolves once its sandbox is gone. */
  async end(reason: Stop): Promise<void> {
    this.ended = reason;
    clearTimeout(this.expiry);
    const removed = this.sandbox?.stop(reason);
    for (const stopper of this.tickets.values()) stopper?.stop(reason);
    await Promise.all([removed, this.turns.onIdle()]);
    await this.sandbox?.stop(reason);
  }

  private get living(): ReplSandbox | null {
    return this.sandbox?.lostBecause === null ? this.sandbox : null;
  }

  private expiresAt({ startedAt }: ReplSandbox): { at: number; because: string } {
    const { idleMs, lifetimeMs } = this.rules;
    const [idle, old] = [(this.tickets.size > 0 ? Date.now() : this.usedAt) + idleMs, startedAt.getTime() + lifetimeMs];
    return idle < old
      ? { at: idle, because: `It had no step for ${formatDuration(idleMs)}.` }
      : { at: old, because: `It reached its lifetime of ${formatDuration(lifetimeMs)}.` };
  }

  private rest(): void {
    const { living } = this;
    // A step that never ran must not leave its terms for the next to inherit.
    this.terms = this.startedWith;
    if (!living) return;
    const { at, because } = this.expiresAt(living);
    this.expiry = setTimeout(() => void living.lose(because), at - Date.now());
  }

  private async run(context: RunContext): Promise<Ending> {
    const { recording, stopper, lease } = context;
    let repl = this.living;
    try {
      if (repl) {
        // Until the step uses it, a loss costs only the interpreter, and the step gets a new one.
        const { at, because } = this.expiresAt(repl);
        if (at <= Date.now()) repl.lostBecause = because;
        else await verifyRepl(context, repl);
        repl.release();
      }
      if (repl?.lostBecause === null) {
        repl.user = stopper;
        await deliverStep(context, repl);
        return await runStep(context, repl);
      }

      const earlier = this.sandbox?.steps ? this.sandbox.lostBecause : null;
      const { sandbox, unmet } = await context.newSandbox();
      if (unmet) return { outcome: "refused", ...unmet };
      lease.keep(sandbox);
      lease.markUsed();
      repl = Object.assign(new ReplSandbox(sandbox, context), { user: stopper });
      await this.start(context, repl);
      recording.noteRepl({ name: this.name, step: 0, stateKept: false, lostBecause: earlier });
      return await runStep(context, repl);
    } finally {
      repl?.release();
      // A step that cost the interpreter is answered for only once that is certainly gone.
      if (repl?.lostBecause) await repl.removed;
    }
  }

  private async start(context: RunContext, repl: ReplSandbox): Promise<void> {
    try {
      await context.stopper.unlessStopped(deliverStep(context, repl));
      await repl.start(context);
    } catch (error) {
      repl.lostBecause ??= "The interpreter did not start.";
      throw error;
    }
    [this.sandbox, this.startedWith] = [repl, this.terms];
  }

  private noteState(recording: Recording): void {
    const { step = 0, lostBecause: earlier = null } = recording.execution.repl ?? {};
    const stateKept = this.living !== null;
    recording.noteRepl({
      name: this.name,
      step,
      stateKept,
      lostBecause: stateKept ? earlier : (this.sandbox?.lostBecause ?? null),
    });
  }
}
