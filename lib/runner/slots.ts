/** Lets a fixed number of executions run at once, in the order in which they asked. */
export class Slots {
  /** Executions that are accepted and not yet finished, running or not. */
  admitted = 0;
  private taken = 0;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly size: number) {}

  /** Resolves to the function that gives the slot back. */
  async take(): Promise<() => void> {
    if (this.taken < this.size) this.taken++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    return () => {
      const next = this.waiting.shift();
      if (next) next();
      else this.taken--;
    };
  }
}
