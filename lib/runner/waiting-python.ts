import { KIB, type Limits } from "../contract";
import { RunFailure } from "../engine/run-failure";
import { runtimeKind } from "../limits/runtime";
import { within } from "../util/timeout";
import type { PreparedRequest } from "./prepare-request";
import type { PreparedSandbox } from "./prepared-sandbox";
import { environmentFor, programFor } from "./program";

/** The holder writes the code in one go, so it must fit in a pipe. */
const MAX_CODE_BYTES = 32 * KIB;
const START_MS = 10_000;
/** Python seeks in a file that may be bytecode, or that names its coding, and it cannot seek in a pipe. */
const NEEDS_SEEKING = /^[^]\r|^(.*(\r\n?|\n))?.*coding[:=]/;

/** Whether Python would start for this request exactly as it does for any other of its kind, and so can start before it. */
export function fitsWaitingPython({ language, env, input, execution }: PreparedRequest): boolean {
  const { workspace, limits } = execution.request;
  const { code, stdin, files } = input;
  if (language !== "python" || !code || code.sizeBytes > MAX_CODE_BYTES) return false;
  const bringsMore = stdin.sizeBytes > 0 || files.length > 0 || Object.keys(env).length > 0 || workspace !== null;
  return (
    !bringsMore &&
    !execution.repl &&
    limits.network?.mode !== "allow" &&
    !NEEDS_SEEKING.test(code.read().toString("latin1"))
  );
}

/**
 * Has the launcher become `python3 main.py` now, while main.py is a named pipe. Python starts as it always does, and then
 * waits in its first read. No code of ours runs in it, so the program finds nothing that a fresh one would not have.
 */
export async function startWaitingPython(sandbox: PreparedSandbox, limits: Limits): Promise<void> {
  const { holder, launcher, record } = sandbox;
  if (runtimeKind(record.runtime) !== "plain") return;
  const { file, argv } = await programFor({ language: "python", code: "", image: record.image }, [], sandbox);
  await holder.makePipe(file.path);
  launcher.startAhead({ argv, env: environmentFor(limits, {}) }, file.path);
  const opened = holder.holdPipe(file.path).then(() => true);
  if (!(await within(START_MS, Promise.race([opened, launcher.ended])))) {
    throw new RunFailure("sandbox-failed", "Python did not wait for its code.");
  }
}
