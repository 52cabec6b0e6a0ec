import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `done` holds. `what` completes the sentence "Gave up waiting for". */
export async function until(
  what: string,
  done: () => boolean | Promise<boolean>,
  timeoutMs = 90_000,
  everyMs = 25,
): Promise<void> {
  const deadline = Date.now() + timeoutMs;
  while (!(await done())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(everyMs);
  }
}
