import { setTimeout as sleep } from "node:timers/promises";

const FREE_MISTAKES = 10;
const DELAY_MS = 1000;
/** A mistake is forgotten after this long, which is longer than the delay, so a steady guesser stays slowed. */
const FORGET_MS = 6000;
/** A valid token of this length is taken to be beyond guessing. Every token that limitproof makes is longer. */
const UNGUESSABLE_CHARS = 32;

/** Slows the guessing of tokens. It only ever delays an answer, so a stranger's mistakes can lock nobody out. */
export class GuessBrake {
  private mistakes = 0;
  private countedAtMs = 0;

  /**
   * How long to hold the answer to a token. A short one is held even when it is right: a guesser would otherwise know
   * a wrong one by its silence, and not wait.
   */
  delayFor(token: string, valid: boolean, nowMs = performance.now()): number {
    if (valid && token.length >= UNGUESSABLE_CHARS) return 0;
    const remembered = Math.max(0, this.mistakes - (nowMs - this.countedAtMs) / FORGET_MS);
    this.mistakes = Math.min(remembered + (valid ? 0 : 1), FREE_MISTAKES + 1);
    this.countedAtMs = nowMs;
    return remembered > FREE_MISTAKES - 1 ? DELAY_MS : 0;
  }

  async hold(token: string, valid: boolean): Promise<void> {
    const ms = this.delayFor(token, valid);
    if (ms > 0) await sleep(ms);
  }
}
