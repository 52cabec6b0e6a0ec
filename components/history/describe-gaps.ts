import { formatTime } from "@/components/format/time";
import { formatList, type HistoryTotals } from "@/lib/contract";

/** A restart leaves the same gap on every engine, give or take the time that each needs to connect. */
const SAME_PERIOD_MS = 5000;
const REASONS = { pruned: "Deleted by retention", "not-watching": "Not watching" };

interface Period {
  reason: keyof typeof REASONS;
  from: number;
  to: number;
  engines: Set<string | null>;
}

const near = (a: number, b: number): boolean => Math.abs(a - b) <= SAME_PERIOD_MS;

/** One line a period. Gaps that are joined take the wider bounds, so that none is ever understated. */
export function describeGaps(gaps: HistoryTotals["gaps"]): string[] {
  const periods: Period[] = [];
  for (const { engine, reason, ...gap } of gaps) {
    const [from, to] = [Date.parse(gap.from), Date.parse(gap.to)];
    const same = periods.find((period) => period.reason === reason && near(period.from, from) && near(period.to, to));
    if (same) {
      Object.assign(same, { from: Math.min(same.from, from), to: Math.max(same.to, to) }).engines.add(engine);
    } else periods.push({ reason, from, to, engines: new Set([engine]) });
  }
  return periods.map(({ reason, from, to, engines }) => {
    const where = engines.has(null) ? "" : ` on ${formatList([...engines].map(String).sort())}`;
    return `${REASONS[reason]} from ${formatTime(from)} to ${formatTime(to)}${where}`;
  });
}
