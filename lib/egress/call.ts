import { Transform } from "node:stream";
import pTimeout from "p-timeout";
import type { Destination, EgressRefusal } from "../contract";
import type { Route } from "./router";
import type { Direction } from "./tally";
import type { Turns } from "./turns";

const CONNECT_MS = 20_000;

/** One request or tunnel that has been allowed. */
export class Call {
  constructor(
    readonly destination: Destination,
    readonly route: Route,
    /** Aborts when the program's connection has closed. */
    readonly signal: AbortSignal,
    private readonly turns: Turns,
  ) {}

  inTime<T>(connecting: Promise<T>): Promise<T> {
    const message = Object.assign(new Error("The host did not answer."), { code: "ETIMEDOUT" });
    return pTimeout(connecting, { milliseconds: CONNECT_MS, message });
  }

  /** Resolves when these bytes may pass, and rejects if they are past the cap. */
  async carry(direction: Direction, count: number): Promise<void> {
    const fits = await this.turns.during((tally) => tally.carry(this.destination, direction, count));
    if (!fits) throw new Error("The execution is past its cap on bytes.");
  }

  meter(direction: Direction): Transform {
    return new Transform({
      transform: (chunk: Buffer, _encoding, done) =>
        void this.carry(direction, chunk.length).then(() => done(null, chunk), done),
    });
  }

  refuse(destination: Destination, reason: EgressRefusal): Promise<void> {
    return this.turns.during((tally) => tally.refuse(destination, reason));
  }
}
