import { assuranceSchema, COUNTED_AS, plural, type Assurance } from "../contract";

/** "212 executions: 205 held, 2 waived, 5 unverified". */
export function describeTotals(total: number, byAssurance: Partial<Record<Assurance, number>>): string {
  const counts = assuranceSchema.options.flatMap((name) =>
    byAssurance[name] ? `${byAssurance[name].toLocaleString("en-US")} ${COUNTED_AS[name]}` : [],
  );
  return total === 0 ? "No executions" : `${plural(total, "execution")}: ${counts.join(", ")}`;
}

/** "2026-01-31 09:00:00 UTC". A report is read in other zones than the server's. */
export function formatInstant(at: string): string {
  return new Date(at)
    .toISOString()
    .replace("T", " ")
    .replace(/\.\d+Z$/, " UTC");
}
