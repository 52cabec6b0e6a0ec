import type { ServerResponse } from "node:http";
import PQueue from "p-queue";
import { KIB } from "../contract";
import { collectAfter } from "../util/collect-garbage";
import { QueuesByKey, takeTurn } from "../util/take-turn";

/** A body of unknown length is read this far before it waits, so a full queue of those must fit in memory. */
const LARGE_BYTES = 256 * KIB;

/** One request's right to have its body in memory. A small body needs none, and never waits. */
export interface BodyPermit extends Disposable {
  /** Call with the bytes announced or received so far, before taking more. */
  toReceive: (bytes: number) => Promise<void>;
  /** Call with the whole body's size. Parsing and storing it takes several times that much memory. */
  toParse: (bytes: number) => Promise<void>;
  /** For a request that goes on holding its parsed body: lets other tokens' large bodies be parsed. */
  parsed: () => void;
  /** Call before making an answer that holds this many bytes. The turn lasts until the answer has been sent. */
  toAnswer: (bytes: number) => Promise<void>;
}

/**
 * Bounds the memory that large bodies take, however many arrive at once. Each token sends one at a time, and is sent one
 * at a time, so a slow connection delays only its own token. The rest wait unread in their connections, or on disk.
 */
export class LargeBodies {
  private readonly receiving = new QueuesByKey();
  private readonly parsing = new PQueue({ concurrency: 1 });
  private readonly answering = new QueuesByKey();

  permitFor(caller: string, response: ServerResponse): BodyPermit {
    let receiving: Disposable | undefined;
    let parsing: Disposable | undefined;
    let size = 0;
    const parsed = (): void => parsing?.[Symbol.dispose]();
    return {
      toReceive: async (bytes) => void (bytes > LARGE_BYTES && (receiving ??= await this.receiving.take(caller))),
      toParse: async (bytes) => void ((size = bytes) > LARGE_BYTES && (parsing = await takeTurn(this.parsing))),
      parsed,
      toAnswer: async (bytes) => {
        if (bytes <= LARGE_BYTES) return;
        const turn = await this.answering.take(caller);
        const end = (): void => {
          collectAfter(bytes);
          turn[Symbol.dispose]();
        };
        if (response.closed) setImmediate(end);
        else response.once("close", () => setImmediate(end));
      },
      [Symbol.dispose]: () => {
        if (receiving) setImmediate(collectAfter, size);
        parsed();
        receiving?.[Symbol.dispose]();
        receiving = undefined;
      },
    };
  }
}
