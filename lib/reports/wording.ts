import { assuranceSchema, plural, type Assurance } from "../contract";
import { COUNTED_AS, PARTLY_WATCHED } from "../present/verdict-words";

interface Counts {
  total: number;
  byAssurance: Partial<Record<Assurance, number>>;
  partlyWatched: number;
}

/** "212 executions: 205 held, 2 waived, 5 unverified; 3 partly watched". */
export function describeTotals({ total, byAssurance, partlyWatched }: Counts): string {
  const counts = assuranceSchema.options.flatMap((name) =>
    byAssurance[name] ? `${byAssurance[name].toLocaleString("en-US")} ${COUNTED_AS[name]}` : [],
  );
  const partly = partlyWatched > 0 ? `; ${partlyWatched.toLocaleString("en-US")} ${PARTLY_WATCHED}` : "";
  return total === 0 ? "No executions" : `${plural(total, "execution")}: ${counts.join(", ")}${partly}`;
}

/** "2026-01-31 09:00:00 UTC". A report is read in other zones than the server's. */
export function formatInstant(at: string): string {
  return new Date(at)
    .toISOString()
    .replace("T", " ")
    .replace(/\.\d+Z$/, " UTC");
}
