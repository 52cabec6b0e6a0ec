import type { Cause, Fix, Outcome } from "../contract";
import { deferred } from "../util/deferred";

export interface Stop {
  outcome: Outcome;
  by?: string;
  cause?: Cause;
  fix?: Fix | null;
}

/** Why an execution must end. The first cause wins. */
export class Stopper {
  reason: Stop | null = null;
  private readonly controller = new AbortController();
  private readonly asked = deferred();
  readonly signal = this.controller.signal;
  readonly stopped = this.asked.promise;

  stop(reason: Stop): void {
    this.reason ??= reason;
    this.controller.abort();
    this.asked.resolve();
  }

  /** The work's value, unless a stop comes first: then this throws, and `abandon` gets the value when it arrives. */
  async unlessStopped<T>(work: Promise<T>, abandon: (value: T) => unknown = () => {}): Promise<T> {
    await Promise.race([work, this.stopped]);
    if (!this.reason) return work;
    work.then(abandon).catch(() => {});
    throw new Error("stopped");
  }
}
