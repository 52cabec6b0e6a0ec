import { createReadStream } from "node:fs";
import { PassThrough, type Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { pack, type Pack } from "tar-stream";
import type { Entry } from "./root-fs";

/** Streams the entries as a tar. All belong to root, anyone may read them, and none is setuid. */
export function tarOf(entries: Map<string, Entry>): Readable {
  const tar = pack();
  const out = new PassThrough();
  pipeline(tar, out).catch(() => {});
  write(tar, entries).catch((error: Error) => tar.destroy(error));
  return out;
}

async function write(tar: Pack, entries: Map<string, Entry>): Promise<void> {
  // Some hosts have a hundred tools as hard links to one large program.
  const namesByInode = new Map<string, string>();
  const mtime = new Date(0);
  for (const [path, entry] of entries) {
    const name = path.slice(1);
    if (entry.type === "directory") tar.entry({ name, mtime, type: "directory", mode: entry.mode });
    else if (entry.type === "symlink") tar.entry({ name, mtime, type: "symlink", linkname: entry.target, mode: 0o777 });
    else if (entry.type === "text") tar.entry({ name, mtime, mode: 0o644 }, entry.text);
    else {
      const { dev, ino, size, mode, mtimeMs } = entry.stats;
      // Python trusts a compiled module only while its source keeps its time.
      const header = { name, mode: mode & 0o111 ? 0o755 : 0o644, mtime: new Date(Math.floor(mtimeMs)) };
      const inode = `${dev}:${ino}:${size}`;
      const linkname = namesByInode.get(inode);
      if (linkname) tar.entry({ ...header, type: "link", linkname });
      else {
        namesByInode.set(inode, name);
        await pipeline(createReadStream(entry.source, { highWaterMark: 1 << 20 }), tar.entry({ ...header, size }));
      }
    }
  }
  tar.finalize();
}
