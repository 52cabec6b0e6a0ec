const rows = (raw: string): string[][] => raw.split("\n").map((line) => line.trim().split(/\s+/));

/** Interface names from /proc/PID/net/dev. */
export function parseInterfaces(raw: string): string[] {
  return raw.split("\n").flatMap((line) => /^\s*([^\s:]+):/.exec(line)?.[1] ?? []);
}

/** The interfaces that /proc/PID/net/route and ipv6_route send anything to. */
export function parseRoutedInterfaces(route: string, ipv6Route: string): string[] {
  const v4 = rows(route).filter((row) => row.length >= 8 && row[0] !== "Iface");
  const v6 = rows(ipv6Route).filter((row) => row.length === 10);
  return [...v4.map((row) => row[0]), ...v6.map((row) => row[9])].filter((name) => name !== undefined);
}
