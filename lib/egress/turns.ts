import { deferred } from "../util/deferred";
import type { Tally } from "./tally";

/** The executions of one sandbox, one at a time. Between two of them traffic waits, so that none goes uncounted. */
export class Turns {
  private tally: Tally | null = null;
  private next = deferred();
  private closed = false;

  begin(tally: Tally): Disposable {
    this.tally = tally;
    this.next.resolve();
    return {
      [Symbol.dispose]: () => {
        if (this.tally === tally) [this.tally, this.next] = [null, deferred()];
        tally[Symbol.dispose]();
      },
    };
  }

  /** Gives `use` the tally of the running execution, or of the next. It rejects if there will be none. */
  async during<T>(use: (tally: Tally) => T): Promise<T> {
    while (!this.tally && !this.closed) await this.next.promise;
    if (this.closed || !this.tally) throw new Error("The sandbox has ended.");
    return use(this.tally);
  }

  close(): void {
    this.closed = true;
    this.next.resolve();
  }
}
