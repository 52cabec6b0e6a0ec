import { once } from "node:events";
import { fstatSync } from "node:fs";
import { within } from "../../util/timeout";
import { readCapped } from "./read-capped";

const IDLE_SOCKET_MS = 100;
const HINT_MS = 3000;

/** The program's input, which goes whole with the request: a pipe or a file, and with `always` anything. */
export async function readStdin(always: boolean): Promise<Buffer> {
  const { stdin } = process;
  if (!always) {
    if (stdin.isTTY) return Buffer.alloc(0);
    // A parent such as Node's execFile leaves a socket open that it never writes to.
    if (fstatSync(0).isSocket() && !(await within(IDLE_SOCKET_MS, once(stdin, "readable")))) {
      stdin.destroy();
      return Buffer.alloc(0);
    }
  }
  if (stdin.readableEnded) return Buffer.alloc(0);
  const say = (): void => console.error("limitproof: waiting for standard input to end; for none, add </dev/null");
  const hint = stdin.isTTY ? undefined : setTimeout(say, HINT_MS);
  return readCapped("standard input", stdin).finally(() => clearTimeout(hint));
}
