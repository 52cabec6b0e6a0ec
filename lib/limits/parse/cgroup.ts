/** A limit file's number: Infinity for each way that the kernel spells "no limit", null for anything unreadable. */
export function parseCeiling(raw: string): number | null {
  const text = raw.trim();
  if (text === "max" || text === "-1") return Infinity;
  if (!/^\d+$/.test(text)) return null;
  // Cgroup v1 writes a number near 2^63, and Docker's stats 2^64-1.
  return Number.isSafeInteger(Number(text)) ? Number(text) : Infinity;
}

/** One counter from a file of "name value" lines, such as cpu.stat. */
export function parseKeyed(raw: string, name: string): number | null {
  const text = `\n${raw}\n`;
  const start = text.indexOf(`\n${name} `);
  if (start === -1) return null;
  const value = parseCeiling(text.slice(start + name.length + 2, text.indexOf("\n", start + 1)));
  return value === Infinity ? null : value;
}

/** Cores from a quota and its period, both in microseconds. */
export function parseCpuQuota(quota: string, period: string): number | null {
  const [quotaUs, periodUs] = [parseCeiling(quota), parseCeiling(period)];
  return quotaUs === null || !periodUs || periodUs === Infinity ? null : quotaUs / periodUs;
}

/** The most that Linux can be built for. */
const MAX_CPUS = 8192;

/** "0-2,5" as ranges, or null. */
export function parseCpuList(raw: string): [number, number][] | null {
  const ranges = raw
    .trim()
    .split(",", MAX_CPUS + 1)
    .map((part) => /^(\d+)(?:-(\d+))?$/.exec(part));
  if (ranges.length > MAX_CPUS || !ranges.every((match) => match !== null)) return null;
  const bounds = ranges.map((match): [number, number] => [Number(match[1]), Number(match[2] ?? match[1])]);
  return bounds.every(([first, last]) => first <= last && last < MAX_CPUS) ? bounds : null;
}
