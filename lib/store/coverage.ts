import type { HistoryFilter, HistoryTotals } from "../contract";
import type { Database } from "./database";

type Gap = HistoryTotals["gaps"][number];

const MAX_GAPS = 50;
/** A period that is not extended for this long has ended, as when the machine slept. */
const STALL_MS = 15_000;

/** When each engine was being watched, so that history can say where it may be incomplete. */
export class Coverage {
  /** The open period of each engine that is being watched. */
  private readonly open = new Map<string, { id: Promise<number>; to: Date }>();

  constructor(private readonly db: Database) {}

  /** Call when watching starts, and every few seconds after: a crash then loses only those seconds. */
  async extend(engine: string): Promise<void> {
    const now = new Date();
    const period = this.open.get(engine);
    if (period && now.getTime() - period.to.getTime() <= STALL_MS) {
      period.to = now;
      await this.db.watchPeriod.updateMany({ where: { id: await period.id }, data: { to: now } });
      return;
    }
    const created = this.db.watchPeriod.create({ data: { engine, from: now, to: now } }).then((row) => row.id);
    this.open.set(engine, { id: created, to: now });
    await created.catch((error: unknown) => {
      this.open.delete(engine);
      throw error;
    });
  }

  async end(engine: string): Promise<void> {
    if (!this.open.has(engine)) return;
    const extended = this.extend(engine);
    this.open.delete(engine);
    await extended;
  }

  /** `engines` are those known now. One that is no longer configured has no gap after its last period. */
  async gaps(filter: HistoryFilter, engines: string[]): Promise<Gap[]> {
    const gaps: Gap[] = [];
    const add = (engine: string | null, from: Date, to: Date, reason: Gap["reason"]): void => {
      const outside = (filter.from && to < new Date(filter.from)) || (filter.to && from >= new Date(filter.to));
      if (!outside) gaps.push({ engine, from: from.toISOString(), to: to.toISOString(), reason });
    };

    const watchedUntil = new Map<string, Date>();
    for (const period of await this.db.watchPeriod.findMany({
      where: { engine: filter.engine },
      orderBy: { from: "asc" },
    })) {
      const until = watchedUntil.get(period.engine);
      if (until && until < period.from) add(period.engine, until, period.from, "not-watching");
      watchedUntil.set(period.engine, period.to);
    }
    for (const [engine, until] of watchedUntil) {
      if (engines.includes(engine) && !this.open.has(engine)) add(engine, until, new Date(), "not-watching");
    }
    for (const period of await this.db.prunedPeriod.findMany()) add(null, period.from, period.to, "pruned");
    return gaps.sort((a, b) => b.from.localeCompare(a.from)).slice(0, MAX_GAPS);
  }
}
