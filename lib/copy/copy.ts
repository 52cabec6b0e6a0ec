import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, readdir, rename, rm, stat } from "node:fs/promises";
import { dirname, join, posix, resolve, sep } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Client } from "../client";
import { formatBytes, formatSome, LimitproofError, plural } from "../contract";
import { onFile } from "../util/on-file";
import type { SharedFolder } from "./shared-folder";

export interface CopyOptions {
  client: Client;
  workspace: string;
  /** The token that the workspace belongs to, if that is another. */
  caller?: string;
  signal?: AbortSignal;
  /** Checks each local path. */
  guard?: SharedFolder;
}

export interface Copied {
  files: number;
  bytes: number;
  /** Links and devices, which could lead anywhere, and what the guard keeps out. */
  skipped: string[];
}

export function describeCopied({ files, bytes, skipped }: Copied, target: string): string {
  const left =
    skipped.length > 0
      ? ` Left out, as links, devices or private: ${formatSome(skipped.map((path) => JSON.stringify(path)))}.`
      : "";
  return `Copied ${plural(files, "file")} (${formatBytes(bytes)}) to ${target}.${left}`;
}

/** A stream that is read only as fast as it is sent. */
export function bodyOf(source: Readable): ReadableStream<Uint8Array> {
  const chunks = source[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
  return new ReadableStream({
    async pull(controller) {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: () => void source.destroy(),
  });
}

/** Copies a local file, or all that is in a local folder, to a path of a workspace. The root is "". */
export async function copyIn(options: CopyOptions, source: string, target: string): Promise<Copied> {
  const { client, workspace, caller, signal, guard } = options;
  const copied: Copied = { files: 0, bytes: 0, skipped: [] };
  const copy = async (from: string, to: string): Promise<void> => {
    const stats = await onFile(from, () => stat(from));
    if (stats.isDirectory()) {
      for (const entry of await onFile(from, () => readdir(from, { withFileTypes: true }))) {
        const [inner, path] = [join(from, entry.name), posix.join(to, entry.name)];
        const shared = await (guard?.toRead(inner).then(Boolean, () => false) ?? true);
        if (shared && (entry.isFile() || entry.isDirectory())) await copy(inner, path);
        else copied.skipped.push(path);
      }
      return;
    }
    if (guard && !stats.isFile()) return void copied.skipped.push(to);
    const stream = createReadStream(from);
    await onFile(from, () => new Promise((opened, failed) => stream.once("open", opened).once("error", failed)));
    // Windows has no modes, so there the server goes by the file's first bytes.
    const mode = process.platform !== "win32" && stats.mode & 0o100 ? "755" : undefined;
    const { sizeBytes } = await client
      .putFile(workspace, to, bodyOf(stream), { caller, mode }, { signal })
      .finally(() => stream.destroy());
    [copied.files, copied.bytes] = [copied.files + 1, copied.bytes + sizeBytes];
  };
  await copy(source, target);
  return copied;
}

/** The file appears whole or not at all, replaces a link instead of following it, and is never executable. */
async function download({ client, workspace, caller, signal }: CopyOptions, path: string, to: string): Promise<void> {
  const partial = join(dirname(to), `.limitproof-${randomUUID()}`);
  const { body } = await client.getFile(workspace, path, { caller }, { signal });
  await onFile(to, async () => {
    await mkdir(dirname(to), { recursive: true });
    try {
      await pipeline(
        Readable.from(body as unknown as AsyncIterable<Uint8Array>),
        createWriteStream(partial, { flags: "wx" }),
      );
      await rename(partial, to);
    } finally {
      await rm(partial, { force: true });
    }
  });
}

/** Copies a workspace's file, or all that is in one of its folders, to a local path. Every path is checked first. */
export async function copyOut(
  options: CopyOptions,
  source: string,
  target: string,
  overwrite: boolean,
): Promise<Copied> {
  const { client, workspace, caller, signal, guard } = options;
  const entries = await client.listFiles(workspace, { caller, under: source || undefined }, { signal });
  const top = resolve(target);
  const files = [];
  for (const { path, sizeBytes } of entries.filter(({ type }) => type === "file")) {
    const to = path === source ? top : resolve(top, posix.relative(source, path));
    // On Windows, a name with a backslash is a path.
    if (path !== source && !to.startsWith(join(top, sep))) {
      throw new LimitproofError("conflict", `${JSON.stringify(path)} would leave ${target}, so nothing was copied`);
    }
    const checked = (await guard?.toWrite(to)) ?? to;
    if (!overwrite && existsSync(checked)) {
      throw new LimitproofError(
        "conflict",
        `${checked} exists, so nothing was copied; name a new place, or pass ${guard ? "overwrite" : "--force"}`,
      );
    }
    files.push({ path, sizeBytes, to: checked });
  }
  for (const { path, to } of files) await download(options, path, to);
  return {
    files: files.length,
    bytes: files.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0),
    skipped: entries.filter(({ type }) => type === "link").map(({ path }) => path),
  };
}
