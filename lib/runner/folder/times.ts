import type { FolderEntry } from "../../store/folder-entry";
import type { Launcher } from "../launcher";

// BusyBox's tar keeps only whole seconds, and none of its tools can set less. Steps come faster than that, so `make`
// would take an edit for no newer than the last build.

const PYTHON = `import os, sys
for line in sys.stdin.buffer.read().split(b"\\0")[:-1]:
    time, path = line.split(b" ", 1)
    os.utime(path, ns=(int(time.replace(b".", b"")),) * 2, follow_symlinks=False)`;
const NODE = `for (const line of fs.readFileSync(0, "utf8").split("\\0").slice(0, -1)) {
  const time = parseFloat(line);
  fs.lutimesSync(line.slice(line.indexOf(" ") + 1), time, time);
}`;

/** A command of the image that sets exact times from `timesInput`, or null if it has none. */
export function timeSetter(launcher: Pick<Launcher, "find">): string[] | null {
  const [python, node] = [launcher.find(["python3"]), launcher.find(["node", "nodejs"])];
  // Without -I, a workspace's own os.py would run here, before its step is released.
  return python ? [python, "-I", "-S", "-c", PYTHON] : node ? [node, "-e", NODE] : null;
}

export function timesInput(entries: readonly FolderEntry[]): Buffer {
  return Buffer.from(entries.map(({ mtime, path }) => `${mtime} ./${path}\0`).join(""));
}

/** For an image that can set no fraction: whole seconds that keep the files' order, by moving earlier ones back. */
export function inWholeSeconds(entries: readonly FolderEntry[]): FolderEntry[] {
  const seconds = new Map<string, number>();
  let last = Infinity;
  const times = entries.filter(({ type }) => type === "file").map(({ mtime }) => mtime);
  for (const time of [...new Set(times)].sort((a, b) => Number(b) - Number(a))) {
    seconds.set(time, (last = Math.max(0, Math.min(parseInt(time), last - 1))));
  }
  return entries.map((entry) => ({
    ...entry,
    mtime: `${seconds.get(entry.mtime) ?? parseInt(entry.mtime)}.000000000`,
  }));
}
