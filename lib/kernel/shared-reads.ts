import { readKernelFile } from "./files";

const SHARED_FOR_MS = 500;
const shared = { reads: new Map<string, string | null>(), since: 0 };

/** For a file that is the same for many containers, such as a parent cgroup's: one read serves them all. */
export function readShared(path: string): string | null {
  if (performance.now() - shared.since > SHARED_FOR_MS)
    Object.assign(shared, { reads: new Map(), since: performance.now() });
  if (!shared.reads.has(path)) shared.reads.set(path, readKernelFile(path));
  return shared.reads.get(path) ?? null;
}
