import { isRefusal, noteSignOut, setConnection } from "./api";
import { readStream } from "./stream-slot";

const BATCH_MS = 50;
const RETRY_MS = [250, 500, 1000, 2000];
const LOOK_AGAIN_MS = 500;

const pause = (ms?: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

interface Follower<T> {
  open: (signal: AbortSignal) => AsyncIterable<T>;
  /** Messages come in batches, so that a burst costs one render. */
  receive: (messages: T[]) => void;
  /** Called when the server closes the stream. True if it was meant to end. */
  settle?: () => boolean;
  refused?: (error: Error) => void;
}

async function follow<T>({ open, receive, settle, refused }: Follower<T>, signal: AbortSignal): Promise<void> {
  const pending: T[] = [];
  let flushedAt = -Infinity;
  const flush = (): void => {
    flushedAt = performance.now();
    if (pending.length > 0 && !signal.aborted) receive(pending.splice(0));
  };
  let heardAt = Date.now();
  for (let failures = 0; !signal.aborted; failures++) {
    try {
      const ended = await readStream(open, signal, (message) => {
        [failures, heardAt] = [0, Date.now()];
        setConnection({ state: "ok" });
        if (pending.push(message) === 1) setTimeout(flush, Math.max(0, flushedAt + BATCH_MS - performance.now()));
      });
      flush();
      if (signal.aborted || (ended && settle?.())) return;
      if (!ended) await pause(LOOK_AGAIN_MS);
    } catch (error) {
      if (signal.aborted) return;
      noteSignOut(error);
      if (isRefusal(error)) return refused?.(error);
      setConnection({ state: "lost", since: heardAt });
    }
    await pause(RETRY_MS[failures] ?? RETRY_MS.at(-1));
  }
}

/**
 * Keeps a stream open, reconnecting, until the returned function is called. It is closed while the tab is hidden,
 * which leaves its connection to the windows that someone can see.
 */
export function followStream<T>(follower: Follower<T>): () => void {
  let connection = new AbortController();
  const restart = (): void => {
    connection.abort();
    connection = new AbortController();
    if (!document.hidden) void follow(follower, connection.signal);
  };
  restart();
  document.addEventListener("visibilitychange", restart);
  return () => {
    document.removeEventListener("visibilitychange", restart);
    connection.abort();
  };
}
