import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { MIB } from "../contract";

/** A collection takes some tens of milliseconds, which is little beside the handling of this many bytes. */
const WORTH_BYTES = 4 * MIB;

let gc: (() => void) | undefined;

/** Call when done with this many bytes. V8 would let the copies of several large inputs pile up before it freed any. */
export function collectAfter(bytes: number): void {
  if (bytes < WORTH_BYTES) return;
  if (!gc) setFlagsFromString("--expose-gc");
  gc ??= runInNewContext("gc") as () => void;
  // A buffer that one collection finds dead is freed in the background, and at the latest by the next.
  gc();
  gc();
}
