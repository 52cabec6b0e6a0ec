/** One field of /proc/PID/status, or null when the kernel has no such line. */
export function statusField(raw: string, name: string): string | null {
  const line = raw.split("\n").find((candidate) => candidate.startsWith(`${name}:`));
  return line === undefined ? null : line.slice(name.length + 1).trim();
}

const UNMAPPED = 2 ** 32 - 1;

/**
 * A host uid as the container knows it. One that the map does not cover is already the container's own.
 * Null when the reader's own user namespace cannot name the container's root, which it then sees as "nobody".
 */
export function uidInside(uid: number, uidMap: string): number | null {
  for (const line of uidMap.split("\n")) {
    const [inside = NaN, outside = NaN, count = NaN] = line.trim().split(/\s+/).map(Number);
    if (inside === 0 && outside === UNMAPPED) return null;
    if (uid >= outside && uid < outside + count) return inside + uid - outside;
  }
  return uid;
}
