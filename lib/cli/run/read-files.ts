import { isUtf8 } from "node:buffer";
import { createReadStream, existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { LimitproofError, REQUEST_CAPS, type ExecutionRequest } from "../../contract";
import { onFile } from "../../util/on-file";
import { readCapped } from "./read-capped";

type Files = NonNullable<ExecutionRequest["files"]>;

/** Exact either way. Text goes as it is, since base64 would take a third more of the request's cap. */
export function encoded(bytes: Buffer): { content: string; encoding: "utf8" | "base64" } {
  const encoding = isUtf8(bytes) && !bytes.includes(0) ? "utf8" : "base64";
  return { content: bytes.toString(encoding), encoding };
}

/** A path below this folder keeps its place, and any other goes by its last part. */
function placeOf(flag: string): { source: string; path: string } {
  const [, path, source] = /^([^=]+)=(.+)$/s.exec(flag) ?? [];
  if (path !== undefined && source !== undefined && !existsSync(flag)) return { source, path };
  const below = relative(".", flag);
  const outside = below.split(sep)[0] === ".." || isAbsolute(below);
  return { source: flag, path: outside ? basename(resolve(flag)) : below.split(sep).join("/") };
}

/** Each flag is PATH or NAME=PATH, of a file or a folder. */
export async function readFiles(flags: string[]): Promise<Files> {
  const files: Files = [];
  const add = async (source: string, path: string): Promise<void> => {
    const name = `--file ${source}`;
    if (!(await onFile(name, () => stat(source))).isDirectory()) {
      if (files.length === REQUEST_CAPS.files) {
        throw new LimitproofError("too-large", `--file: names over ${REQUEST_CAPS.files} files; send an archive`);
      }
      files.push({ path, ...encoded(await readCapped(name, createReadStream(source))) });
      return;
    }
    for (const entry of await onFile(name, () => readdir(source, { withFileTypes: true }))) {
      const inner = join(source, entry.name);
      // A link in a checkout could hand the code any file of this machine.
      if (!entry.isFile() && !entry.isDirectory()) {
        throw new LimitproofError("invalid-request", `${name}: ${inner} is a link or a device; name the files singly`);
      }
      await add(inner, posix.join(path, entry.name));
    }
  };
  for (const { source, path } of flags.map(placeOf)) await add(source, path);
  return files;
}
