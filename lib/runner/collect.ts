import { isUtf8 } from "node:buffer";
import { randomBytes } from "node:crypto";
import { deferred } from "../util/deferred";
import { within } from "../util/within";
import { WORKING_FOLDER } from "./holder";
import type { HolderChannel } from "./holder-channel";
import type { SandboxFile } from "./sandbox-file";

const COLLECT_MS = 30_000;
const MAX_PATH_CHARS = 1024;
/** Room for the names of as many files as a tmpfs usually holds. */
const NAMES_BYTES = 1 << 20;

export interface Collected {
  files: SandboxFile[];
  /** What is not a regular file, cannot be read or named, or is larger than the cap. */
  skipped: { path: string; why: "not-regular" | "unreadable" | "too-large" }[];
  /** False when the walk was cut short. */
  complete: boolean;
}

/** Each record is the boundary, a letter, a path, a NUL, and for a file its bytes. X takes back the file before it. */
function script(boundary: string, maxBytes: number): string {
  return `r() { printf '%s%s%s\\0' ${boundary} "$1" "$p"; }
w() { { [ -r "$1" ] && [ -x "$1" ]; } || chmod u+rx "$1" || r U; for p in "$1"/* "$1"/.[!.]* "$1"/..?*; do
if [ -L "$p" ]; then r L; elif [ ! -e "$p" ]; then :; elif [ \${#p} -gt ${MAX_PATH_CHARS} ]; then r U
elif [ -d "$p" ]; then w "$p"; elif [ -f "$p" ]; then [ -r "$p" ] || chmod u+r "$p"; r F; head -c ${maxBytes + 1} "$p" || r X
else r L; fi; done; }
{ n=0; while [ $((n+=1)) -lt 100000 ] && kill -9 -1; do jobs; done
p=${WORKING_FOLDER}; [ -L "$p" ] || w "$p"; p=; r E; } 2>/dev/null
`;
}

export function parseCollected(bytes: Buffer, boundary: string, maxBytes: number): Collected {
  const collected: Collected = { files: [], skipped: [], complete: false };
  // A record counts only once the next boundary shows that it is whole.
  for (let start = bytes.indexOf(boundary), end; start !== -1; start = end) {
    end = bytes.indexOf(boundary, start + boundary.length);
    const record = bytes.subarray(start + boundary.length, end === -1 ? undefined : end);
    const [kind, nul] = [record.toString("latin1", 0, 1), record.indexOf(0)];
    if (kind === "E") collected.complete = true;
    if (end === -1 || nul === -1) continue;
    const name = record.subarray(`F${WORKING_FOLDER}/`.length, nul);
    const [path, content] = [name.toString(), record.subarray(nul + 1)];
    const named = isUtf8(name) && path.split("/").every((part) => !["", ".", ".."].includes(part));

    if (kind === "X" && collected.files.at(-1)?.path === path) collected.files.pop();
    if (kind === "L") collected.skipped.push({ path, why: "not-regular" });
    else if (kind !== "F" || !named) collected.skipped.push({ path, why: "unreadable" });
    else if (content.length > maxBytes) collected.skipped.push({ path, why: "too-large" });
    else collected.files.push({ path, content });
  }
  return collected;
}

/**
 * Reads the working folder through the holder, after killing all that could still change it. No link is followed. A
 * sparse file can be larger than the tmpfs, so each file and the whole are capped. The channel is of no use afterwards.
 */
export async function collect(channel: HolderChannel, maxFileBytes: number, maxTotalBytes: number): Promise<Collected> {
  const boundary = randomBytes(16).toString("hex");
  const last = Buffer.from(`${boundary}E\0`);
  const chunks: Buffer[] = [];
  const done = deferred();
  let [total, tail] = [0, Buffer.alloc(0)];
  channel.switchToBytes((bytes) => {
    if (total > maxTotalBytes + NAMES_BYTES) return done.resolve();
    total += bytes.length;
    chunks.push(bytes);
    tail = Buffer.concat([tail, bytes.subarray(-last.length)]).subarray(-last.length);
    if (tail.equals(last)) done.resolve();
  });
  channel.write(script(boundary, maxFileBytes));
  await within(COLLECT_MS, Promise.race([done.promise, channel.closed]));
  channel.switchToBytes(() => {});
  return parseCollected(Buffer.concat(chunks), boundary, maxFileBytes);
}
