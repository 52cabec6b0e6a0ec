import pTimeout from "p-timeout";

/** The promise's value, or undefined once `ms` have passed. The work itself goes on. */
export function within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  return pTimeout(promise, { milliseconds: ms, message: false });
}

/** The promise's value, or the signal's reason as soon as it aborts. The work itself goes on. */
export function unlessAborted<T>(signal: AbortSignal, promise: Promise<T>): Promise<T> {
  // Under a signal that has already aborted, p-timeout would leave a later failure of the work unhandled.
  promise.catch(() => {});
  return pTimeout(promise, { milliseconds: Infinity, signal });
}
