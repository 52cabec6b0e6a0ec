/** Runs tasks one after another. A task's failure goes to its own caller only. */
export class Serial {
  private last: Promise<unknown> = Promise.resolve();

  run<T>(task: () => Promise<T>): Promise<T> {
    const result = this.last.then(task);
    this.last = result.then(
      () => {},
      () => {},
    );
    return result;
  }
}
