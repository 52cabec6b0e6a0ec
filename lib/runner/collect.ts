import { isUtf8 } from "node:buffer";
import { randomBytes } from "node:crypto";
import { deferred } from "../util/deferred";
import { within } from "../util/timeout";
import { WORKING_FOLDER } from "../engine/sandbox";
import type { HolderChannel } from "./holder-channel";
import type { SandboxFile } from "./sandbox-file";

const COLLECT_MS = 30_000;
/** Room for the names of as many files as a tmpfs usually holds. */
const NAMES_BYTES = 1 << 20;
/** `head` cuts the boundary at the same length as a file, so that length must hold it. */
const MIN_READ_BYTES = 64;

export interface Collected {
  files: SandboxFile[];
  /** What is not a regular file, cannot be read or named, or is larger than the cap. */
  skipped: { path: string; why: "not-regular" | "unreadable" | "too-large" }[];
  /** The scratch folders that have no room for one more file, however small. */
  atFileCap: string[];
  /** False when the walk was cut short. */
  complete: boolean;
}

/** The letters of the records that `collect` in holder.sh writes. */
const RECORD = {
  /** Files come in batches: all the names, then the contents in the same order, then `keep` or `discard`. */
  name: "N",
  content: "=",
  keep: "K",
  discard: "X",
  notRegular: "L",
  unreadable: "U",
  atFileCap: "C",
  end: "E",
} as const;

const relative = (path: Buffer): Buffer => path.subarray(`${WORKING_FOLDER}/`.length);

function addFile(collected: Collected, name: Buffer, content: Buffer | undefined, maxBytes: number): void {
  const path = name.toString();
  const named = isUtf8(name) && path.split("/").every((part) => !["", ".", ".."].includes(part));
  if (!named || !content) collected.skipped.push({ path, why: "unreadable" });
  else if (content.length > maxBytes) collected.skipped.push({ path, why: "too-large" });
  else collected.files.push({ path, content });
}

export function parseCollected(bytes: Buffer, boundary: string, maxBytes: number): Collected {
  const collected: Collected = { files: [], skipped: [], atFileCap: [], complete: false };
  let names: Buffer[] = [];
  let contents: Buffer[] = [];
  const keep = (whole: Buffer[]): void =>
    whole.forEach((name, index) => addFile(collected, name, contents[index], maxBytes));
  for (let start = bytes.indexOf(boundary), end; start !== -1; start = end) {
    end = bytes.indexOf(boundary, start + boundary.length);
    const record = bytes.subarray(start + boundary.length, end === -1 ? undefined : end);
    const [kind, nul] = [record.toString("latin1", 0, 1), record.indexOf(0)];
    if (nul === -1) continue;
    const path = record.subarray(1, nul);

    if (kind === RECORD.name) names.push(relative(path));
    if (kind === RECORD.content) contents.push(record.subarray(nul + 1));
    if (kind === RECORD.keep) keep(names);
    if (kind === RECORD.keep || kind === RECORD.discard) [names, contents] = [[], []];
    if (kind === RECORD.notRegular) collected.skipped.push({ path: relative(path).toString(), why: "not-regular" });
    if (kind === RECORD.unreadable) collected.skipped.push({ path: relative(path).toString(), why: "unreadable" });
    if (kind === RECORD.atFileCap) collected.atFileCap.push(path.toString());
    if (kind === RECORD.end) collected.complete = true;
  }
  // Of a batch that was cut short, each content but the last is whole, since another boundary followed it.
  keep(names.slice(0, Math.max(contents.length - 1, 0)));
  return collected;
}

/**
 * Reads the working folder through the holder, after killing all that could still change it. No link is followed. A
 * sparse file can be larger than the tmpfs, so each file and the whole are capped.
 */
export async function collect(
  channel: HolderChannel,
  maxFileBytes: number,
  maxTotalBytes: number,
  skipPackages: boolean,
): Promise<Collected> {
  // It starts with a letter, since the holder uses it as the name of a variable.
  const boundary = `b${randomBytes(16).toString("hex")}`;
  const last = Buffer.from(`${boundary}${RECORD.end}\0`);
  const chunks: Buffer[] = [];
  const done = deferred();
  let [total, tail] = [0, Buffer.alloc(0)];
  channel.write(
    `collect ${boundary} ${Math.max(maxFileBytes + 1, MIN_READ_BYTES)} ${skipPackages} ${WORKING_FOLDER} /dev/shm\n`,
  );
  channel.switchToBytes((bytes) => {
    if (total > maxTotalBytes + NAMES_BYTES) return done.resolve();
    total += bytes.length;
    chunks.push(bytes);
    tail = Buffer.concat([tail, bytes.subarray(-last.length)]).subarray(-last.length);
    if (tail.equals(last)) done.resolve();
  });
  await within(COLLECT_MS, Promise.race([done.promise, channel.closed]));
  // A holder that has sent everything takes requests again, and so can be asked to leave.
  channel.switchToBytes(tail.equals(last) ? null : () => {});
  return parseCollected(Buffer.concat(chunks), boundary, maxFileBytes);
}
