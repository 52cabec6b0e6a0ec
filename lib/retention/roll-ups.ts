import type { SampleRoller } from "../store/sample-roller";
import { TIERS, type ServiceStore } from "../store/service-store";

const HOUR_MS = 3_600_000;
/** For this long every second of a run is kept, and a run that is shorter is never thinned. */
export const EVERY_SECOND_FOR_MS = 2 * HOUR_MS;
const EVERY_MS = 10 * 60_000;

type Repeat = (step: () => Promise<number>) => Promise<void>;

/** The part of retention that thins what is old, and removes the history of services. */
export class RollUps {
  private ranAt = -Infinity;
  private rolledUntil = 0;

  constructor(
    private readonly services: ServiceStore,
    private readonly roller: SampleRoller,
  ) {}

  /** What was stored up to `heldUntil` stays whole, but for fine steps that a coarser one has taken in. */
  async byAge(
    now: number,
    { maxAgeMs, heldUntil }: { maxAgeMs: number; heldUntil: number },
    repeat: Repeat,
  ): Promise<void> {
    if (Math.abs(now - this.ranAt) < Math.min(EVERY_MS, maxAgeMs)) return;
    this.ranAt = now;
    const expired = { after: heldUntil, before: now - maxAgeMs };
    for (const { stepMs, keptMs } of TIERS) {
      const span = keptMs < maxAgeMs ? { after: 0, before: now - keptMs - stepMs } : expired;
      await repeat(() => this.services.removeSteps(stepMs, span));
    }
    await repeat(() => this.services.removeMarks(expired));
    await repeat(() => this.services.removeUnused());

    const before = Math.floor((now - EVERY_SECOND_FOR_MS) / HOUR_MS) * HOUR_MS;
    if (before <= this.rolledUntil) return;
    const hours = this.roller.rollUp(
      { after: Math.max(heldUntil, this.rolledUntil), before },
      EVERY_SECOND_FOR_MS,
      now,
    );
    await repeat(async () => ((await hours.next()).done ? 0 : 1));
    this.rolledUntil = before;
  }

  oldest(): Promise<number | null> {
    return this.services.oldest();
  }

  /** For the size of the database. Gives the number of rows removed, which is a bounded share. */
  async removeBefore(before: number): Promise<number> {
    let rows = await this.services.removeMarks({ after: 0, before });
    for (const { stepMs } of TIERS) rows += await this.services.removeSteps(stepMs, { after: 0, before });
    return rows;
  }
}
