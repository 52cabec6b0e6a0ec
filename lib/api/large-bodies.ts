import PQueue from "p-queue";
import { MIB } from "../contract";
import { QueuesByKey, takeTurn } from "../util/take-turn";

const LARGE_BYTES = MIB;

/** One request's right to have its body in memory. A small body needs none, and never waits. */
export interface BodyPermit extends Disposable {
  /** Call with the bytes received so far, before taking more. */
  toReceive: (bytes: number) => Promise<void>;
  /** Call with the whole body's size. Parsing and storing it takes several times that much memory. */
  toParse: (bytes: number) => Promise<void>;
  /** For a request that goes on holding its parsed body: lets other tokens' large bodies be parsed. */
  parsed: () => void;
}

/**
 * Bounds the memory that request bodies take, however many arrive at once. Each token sends one large body at a time,
 * so a slow upload delays only its own token, and the rest wait unread in their connections.
 */
export class LargeBodies {
  private readonly receiving = new QueuesByKey();
  private readonly parsing = new PQueue({ concurrency: 1 });

  permitFor(caller: string): BodyPermit {
    let receiving: Disposable | undefined;
    let parsing: Disposable | undefined;
    const parsed = (): void => parsing?.[Symbol.dispose]();
    return {
      toReceive: async (bytes) => void (bytes > LARGE_BYTES && (receiving ??= await this.receiving.take(caller))),
      toParse: async (bytes) => void (bytes > LARGE_BYTES && (parsing = await takeTurn(this.parsing))),
      parsed,
      [Symbol.dispose]: () => {
        parsed();
        receiving?.[Symbol.dispose]();
      },
    };
  }
}
