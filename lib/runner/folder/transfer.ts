import { randomBytes } from "node:crypto";
import { deferred } from "../../util/deferred";
import { MarkerSplitter } from "../../util/marker-splitter";
import { shellScript } from "../../util/shell-script";
import { Spooled } from "../../util/spool";
import { ChannelClosed, type HolderChannel } from "../holder-channel";
import { oneLineWord } from "../one-line-word";

/** Sent with each request, since the holder forgets its functions when it replaces itself. */
const SOURCE = oneLineWord(shellScript("files"));
/** For this long, a shell neither took nor gave a byte. */
const STALLED_MS = 60_000;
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
  using stall = setTimeout(() => fail(new ChannelClosed("Its files stopped moving.")), STALLED_MS);
  using _closing = channel.onClose(fail);

  let [boundaries, status] = [0, ""];
  const read = (chunk: Buffer): void => {
    if (boundaries === 2) {
      status += chunk.toString("latin1", 0, MAX_STATUS_CHARS);
      if (status.includes("\n") || status.length >= MAX_STATUS_CHARS) ended.resolve(status);
      return;
    }
    const { before, after } = splitter.split(chunk);
    if (boundaries === 1 && before.length > 0) onOutput?.(before);
    if (!after) return;
    boundaries++;
    begun.resolve();
    read(after);
  };
  channel.errors = "";
  channel.write(`eval ${SOURCE}; transfer ${boundary} ${bytes.sizeBytes} ${action.map(oneLineWord).join(" ")}\n`);
  channel.switchToBytes((chunk) => {
    stall.refresh();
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
    stall.refresh();
  }
  const succeeded = (await ended.promise).startsWith("0\n");
  channel.switchToBytes(null);
  channel.write(`${boundary}\n`);
  return succeeded;
}
