import PQueue from "p-queue";

/**
 * Waits for a place among a queue's running tasks, and keeps it until the result is disposed of. The signal cancels
 * only the wait: p-queue itself would also give away a place that is still in use.
 */
export function takeTurn(queue: PQueue, { signal, priority = 0 }: TurnOptions = {}): Promise<Disposable> {
  return new Promise((grant, refuse) => {
    signal?.throwIfAborted();
    const waiting = new AbortController();
    const cancel = (): void => waiting.abort(signal?.reason);
    signal?.addEventListener("abort", cancel);
    const hold = (): Promise<void> => {
      signal?.removeEventListener("abort", cancel);
      return new Promise((end) => grant({ [Symbol.dispose]: end }));
    };
    queue.add(hold, { priority, signal: waiting.signal }).catch(refuse);
  });
}

interface TurnOptions {
  signal?: AbortSignal;
  /** A higher one goes first. */
  priority?: number;
}

/** A queue of one task at a time for each key. A queue is forgotten when it empties, so keys can be many. */
export class QueuesByKey {
  private readonly queues = new Map<string, PQueue>();

  isBusy(key: string): boolean {
    return this.queues.has(key);
  }

  take(key: string, signal?: AbortSignal): Promise<Disposable> {
    signal?.throwIfAborted();
    let queue = this.queues.get(key);
    if (!queue) {
      queue = new PQueue({ concurrency: 1 }).once("idle", () => this.queues.delete(key));
      this.queues.set(key, queue);
    }
    return takeTurn(queue, { signal });
  }
}
