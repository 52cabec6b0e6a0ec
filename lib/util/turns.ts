import { deferred } from "./deferred";

/** A queue for each key: one holder at a time, in the order of asking. */
export class Turns {
  private readonly last = new Map<string, Promise<void>>();

  isTaken(key: string): boolean {
    return this.last.has(key);
  }

  /** Resolves, when the turn comes, to the function that ends it. */
  async take(key: string): Promise<() => void> {
    const before = this.last.get(key);
    const own = deferred();
    this.last.set(key, own.promise);
    await before;
    return () => {
      if (this.last.get(key) === own.promise) this.last.delete(key);
      own.resolve();
    };
  }
}
