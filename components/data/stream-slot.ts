/** A browser allows six connections to a host over all of its windows. Streams leave two of them for other requests. */
const SLOTS = [0, 1, 2, 3].map((slot) => `limitproof.stream.${slot}`);
const QUIET_MS = 200;
const LONGEST_LOOK_MS = 3000;

/** Resolves to the way to give a slot back, or to null if all are taken. A window that closes gives its own back. */
async function takeSlot(): Promise<(() => void) | null> {
  // Locks exist only on localhost and over TLS.
  if (!navigator.locks) return () => {};
  for (const name of SLOTS) {
    const release = await new Promise<(() => void) | null>((taken) => {
      void navigator.locks.request(name, { ifAvailable: true }, (lock) =>
        lock ? new Promise<void>(taken) : taken(null),
      );
    });
    if (release) return release;
  }
  return null;
}

/**
 * Hands over a stream's messages. With no slot free it takes only a look, which works because every stream opens with
 * all that is known. Resolves to whether the stream itself came to an end.
 */
export async function readStream<T>(
  open: (signal: AbortSignal) => AsyncIterable<T>,
  signal: AbortSignal,
  receive: (message: T) => void,
): Promise<boolean> {
  const release = await takeSlot();
  const look = new AbortController();
  let [quiet, firstAt]: [number?, number?] = [];
  try {
    for await (const message of open(AbortSignal.any([signal, look.signal]))) {
      receive(message);
      if (release) continue;
      clearTimeout(quiet);
      if (performance.now() - (firstAt ??= performance.now()) > LONGEST_LOOK_MS) return false;
      quiet = window.setTimeout(() => look.abort(), QUIET_MS);
    }
    return true;
  } catch (error) {
    if (look.signal.aborted) return false;
    throw error;
  } finally {
    clearTimeout(quiet);
    release?.();
  }
}
