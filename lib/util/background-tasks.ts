import { messageOf } from "../contract";

/** How long a task that failed is left before it is started again. */
const RETRY_MS = 10 * 60_000;

/** Work that nobody waits for, such as a pull, of which at most one is under way for each key. */
export class BackgroundTasks {
  /** A task that is under way has no failure. */
  private readonly tasks = new Map<string, { failure?: { at: number; problem: string } }>();

  constructor(private readonly onFailure: (key: string, problem: string) => void) {}

  /** Starts the task, unless it is under way or has lately failed. Returns the message of that failure, or null. */
  start(key: string, task: () => Promise<void>): string | null {
    const last = this.tasks.get(key);
    if (last && (!last.failure || performance.now() - last.failure.at < RETRY_MS)) return last.failure?.problem ?? null;
    this.tasks.set(key, {});
    task().then(
      () => this.tasks.delete(key),
      (error: unknown) => {
        this.tasks.set(key, { failure: { at: performance.now(), problem: messageOf(error) } });
        this.onFailure(key, messageOf(error));
      },
    );
    return null;
  }
}
