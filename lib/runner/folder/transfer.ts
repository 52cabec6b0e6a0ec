import { randomBytes } from "node:crypto";
import { deferred } from "../../util/deferred";
import { MarkerSplitter } from "../../util/marker-splitter";
import { shellScript } from "../../util/shell-script";
import { Spooled } from "../../util/spool";
import { ChannelClosed, type HolderChannel } from "../holder-channel";
import { oneLineWord } from "../one-line-word";

/** Sent with each request, since the holder forgets its functions when it replaces itself. */
const SOURCE = oneLineWord(shellScript("files"));
/** The time that a transfer gets. Only bytes buy more, since a REPL's program can stop the shell, or write in its place. */
const ALLOWED = { ms: 60_000, bytesAMs: 1000 };
const MAX_STATUS_CHARS = 8;

export interface Transfer {
  /** A function of shell/files.sh, and its arguments. */
  action: string[];
  input?: Spooled;
  /** To throw here ends the shell. */
  onOutput?: (bytes: Buffer) => void;
}

/** The server's side of `transfer` in shell/files.sh. Resolves to whether the action succeeded. */
export async function transfer(channel: HolderChannel, { action, input, onOutput }: Transfer): Promise<boolean> {
  const boundary = randomBytes(16).toString("hex");
  const bytes = input ?? Spooled.of(Buffer.alloc(0));
  const splitter = new MarkerSplitter(Buffer.from(boundary));
  const [begun, ended] = [deferred(), deferred<string>()];
  const fail = (error: unknown): void => {
    channel.close();
    begun.reject(error);
    ended.reject(error);
  };
  let deadline = performance.now() + ALLOWED.ms + bytes.sizeBytes / ALLOWED.bytesAMs;
  using _clock = setInterval(
    () => performance.now() > deadline && fail(new ChannelClosed("Its files stopped moving.")),
    1000,
  );
  using _closing = channel.onClose(fail);

  let [boundaries, status] = [0, ""];
  const read = (chunk: Buffer): void => {
    if (boundaries === 2) {
      status += chunk.toString("latin1", 0, MAX_STATUS_CHARS);
      if (status.includes("\n") || status.length >= MAX_STATUS_CHARS) ended.resolve(status);
      return;
    }
    const { before, after } = splitter.split(chunk);
    if (boundaries === 1 && before.length > 0) {
      deadline += before.length / ALLOWED.bytesAMs;
      onOutput?.(before);
    }
    if (!after) return;
    boundaries++;
    begun.resolve();
    read(after);
  };
  channel.errors = "";
  channel.write(`eval ${SOURCE}; transfer ${boundary} ${bytes.sizeBytes} ${action.map(oneLineWord).join(" ")}\n`);
  channel.switchToBytes((chunk) => {
    try {
      read(chunk);
    } catch (error) {
      fail(error);
    }
  });
  await begun.promise;
  for (const chunk of bytes.chunks()) {
    await Promise.race([channel.send(chunk), ended.promise]);
    if (boundaries === 2) break;
  }
  const succeeded = (await ended.promise).startsWith("0\n");
  channel.switchToBytes(null);
  channel.write(`${boundary}\n`);
  return succeeded;
}
