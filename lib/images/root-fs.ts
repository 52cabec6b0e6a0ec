import { readdirSync, realpathSync, statSync, type Stats } from "node:fs";
import { basename, dirname, join, normalize } from "node:path";

export type Entry =
  | { type: "directory"; mode: number }
  | { type: "symlink"; target: string }
  | { type: "text"; text: string }
  | { type: "copy"; source: string; stats: Stats };

const MERGED_INTO_USR = ["bin", "sbin", "lib", "lib64"];

/** Files keep their host paths, which programs have built in, unless a container mounts something over those. */
function imagePath(hostPath: string): string {
  const path = normalize(hostPath);
  const top = path.split("/")[1] ?? "";
  if (MERGED_INTO_USR.includes(top)) return `/usr${path}`;
  return ["tmp", "dev", "run"].includes(top) ? `/opt/host${path}` : path;
}

/** The plan of a root file system. A folder comes before its contents, and the first entry for a path stays. */
export class RootFs {
  readonly entries = new Map<string, Entry>();
  /** Host paths of the programs and modules that may need shared libraries. */
  readonly binaries = new Set<string>();

  constructor() {
    for (const name of MERGED_INTO_USR) {
      this.add(`/usr/${name}`, { type: "directory", mode: 0o755 });
      this.add(`/${name}`, { type: "symlink", target: `usr/${name}` });
    }
  }

  add(path: string, entry: Entry): void {
    if (path === "/" || this.entries.has(path)) return;
    this.add(dirname(path), { type: "directory", mode: 0o755 });
    this.entries.set(path, entry);
  }

  /** Adds a file of our own where a copy of `hostPath` would go. */
  addText(hostPath: string, text: string): void {
    this.add(imagePath(hostPath), { type: "text", text });
  }

  /** Copies a file or a tree, following links. What the host lacks is left out. */
  copy(source: string, { to = imagePath(source), except }: { to?: string; except?: RegExp } = {}): void {
    const stats = statSync(source, { throwIfNoEntry: false });
    if (stats?.isFile()) {
      this.add(to, { type: "copy", source, stats });
      if (source.endsWith(".so")) this.binaries.add(source);
    } else if (stats?.isDirectory()) {
      for (const name of readdirSync(source)) {
        if (!except?.test(name)) this.copy(join(source, name), { to: join(to, name), except });
      }
    }
  }

  /** Copies a program, and puts it on the PATH under each of `names`. */
  copyProgram(source: string, names = [basename(source)]): void {
    const real = realpathSync(source);
    this.copy(real);
    this.binaries.add(real);
    for (const name of names) this.add(`/usr/bin/${name}`, { type: "symlink", target: imagePath(real) });
  }
}
