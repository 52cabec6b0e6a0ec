/** One field of /proc/PID/status, or null when the kernel has no such line. */
export function statusField(raw: string, name: string): string | null {
  const line = raw.split("\n").find((candidate) => candidate.startsWith(`${name}:`));
  return line === undefined ? null : line.slice(name.length + 1).trim();
}

/** A host uid as the container knows it. One that the map does not cover is already the container's own. */
export function uidInside(uid: number, uidMap: string): number {
  for (const line of uidMap.split("\n")) {
    const [inside = NaN, outside = NaN, count = NaN] = line.trim().split(/\s+/).map(Number);
    if (uid >= outside && uid < outside + count) return inside + uid - outside;
  }
  return uid;
}
