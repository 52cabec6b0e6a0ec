import PQueue from "p-queue";
import { LimitproofError, plural } from "../contract";
import type { Policy } from "../policy/policy";
import { takeTurn } from "../util/take-turn";

const TRANSFERS_AT_ONCE = 1;

/** One accepted execution's share of the queue, which it keeps until its result is stored. */
export interface Place extends Disposable {
  /** Resolves when it may have a sandbox. */
  takeSlot: (signal: AbortSignal) => Promise<Disposable>;
  /** Resolves when it may have large files in memory. */
  takeTransfer: () => Promise<Disposable>;
}

interface Entry {
  caller: string;
  /** The round in which it gets a slot, or 0 while it has not asked for one. */
  round: number;
}

/** Shares one engine between tokens: they take turns at its slots, and none can keep another out of its queue. */
export class EngineQueue {
  private readonly entries = new Set<Entry>();
  private readonly slots: PQueue;
  private readonly transfers = new PQueue({ concurrency: TRANSFERS_AT_ONCE });
  private round = 0;

  constructor(
    private readonly engine: string,
    private readonly rules: Pick<Policy, "concurrency" | "queueLength">,
  ) {
    this.slots = new PQueue({ concurrency: rules.concurrency });
  }

  /** A token alone may fill the queue. One that comes later is still admitted, up to an equal share of it. */
  admit(caller: string): Place {
    const capacity = this.rules.concurrency + this.rules.queueLength;
    const callers = new Set([caller, ...[...this.entries].map((entry) => entry.caller)]);
    const own = this.entriesOf(caller).length;
    if (this.entries.size >= capacity && own >= Math.floor(capacity / callers.size)) {
      const load = `${plural(this.entries.size, "execution")} running or waiting, and this token has its share of ${own}`;
      throw new LimitproofError("queue-full", `Engine ${this.engine} already has ${load}; try again shortly`);
    }
    const entry = { caller, round: 0 };
    this.entries.add(entry);
    return {
      takeSlot: (signal) => this.takeSlot(entry, signal),
      takeTransfer: () => takeTurn(this.transfers),
      [Symbol.dispose]: () => void this.entries.delete(entry),
    };
  }

  /** Each token has one execution in a round, and rounds are served in order. */
  private async takeSlot(entry: Entry, signal: AbortSignal): Promise<Disposable> {
    entry.round = this.entriesOf(entry.caller).reduce((last, { round }) => Math.max(last, round), this.round) + 1;
    const slot = await takeTurn(this.slots, { signal, priority: -entry.round });
    this.round = Math.max(this.round, entry.round);
    return slot;
  }

  private entriesOf(caller: string): Entry[] {
    return [...this.entries].filter((entry) => entry.caller === caller);
  }
}
