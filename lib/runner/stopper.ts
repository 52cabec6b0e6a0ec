import { addAbortListener } from "node:events";
import type { Stop } from "../monitor/outcome";
import { deferred } from "../util/deferred";
import { unlessAborted } from "../util/timeout";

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

  /** Stops for this reason when the signal aborts, until the result is disposed of. */
  stopWhen(signal: AbortSignal, reason: Stop): Disposable {
    return addAbortListener(signal, () => this.stop(reason));
  }

  /** The work's value, unless a stop comes first: then this throws, and the work goes on unheeded. */
  unlessStopped<T>(work: Promise<T>): Promise<T> {
    return unlessAborted(this.signal, work);
  }
}
