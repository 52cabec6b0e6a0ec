import PQueue from "p-queue";
import type { Sample, ServiceTrend } from "../contract";
import { TIERS, type Mark, type ServiceStore, type StepRow } from "../store/service-store";
import type { Logger } from "../util/logger";
import { busiest, coarsen, decodeStep, encodeStep, extend, stepOf, type Step, type StepLimits } from "./steps";

const [FINEST, ...COARSER] = TIERS;
const MOST_POINTS = 720;
const TREND_STEPS = 30;
/** A crash loses at most this much of a curve. Marks do not wait. */
const WRITE_STEPS_EVERY_MS = 60_000;
/** While the disk is full, the oldest rows give way so that memory stays bounded. */
const MOST_UNWRITTEN = 50_000;

const startOf = (at: number, stepMs: number): number => at - (at % stepMs);

/** The steps of one service that are still gathering. */
interface Open {
  /** Of the finest tier, by container. */
  current: Map<string, Step>;
  /** By the length of their step. */
  coarser: Map<number, Step>;
  trend: Pick<Step, "at" | "cpuPercent" | "memoryBytes">[];
}

/** Rolls each service's samples up into steps of every tier, and stores them with its marks. */
export class ServiceHistory {
  private readonly open = new Map<string, Open>();
  private readonly writing = new PQueue({ concurrency: 1 });
  private unwritten: { steps: StepRow[]; marks: [string, Mark][] } = { steps: [], marks: [] };
  private readonly startedAt = Date.now();
  private stepsWrittenAt = Date.now();

  constructor(
    readonly store: ServiceStore,
    private readonly log: Logger,
  ) {}

  addSample(service: string, containerId: string, sample: Sample, limits: StepLimits): void {
    const at = startOf(Date.parse(sample.at), FINEST.stepMs);
    const open: Open = this.open.get(service) ?? { current: new Map(), coarser: new Map(), trend: [] };
    if (!this.open.has(service)) void this.recallTrend(service, open, at);
    this.open.set(service, open);
    this.closeSteps(service, open, at);
    const [earlier, step] = [open.current.get(containerId), stepOf(sample, at, limits)];
    open.current.set(containerId, earlier ? extend(earlier, step) : step);
  }

  addMark(service: string, mark: Mark): void {
    this.unwritten.marks.push([service, mark]);
  }

  /** Call every second. */
  tick(now: number): void {
    for (const [service, open] of this.open) {
      this.closeSteps(service, open, now);
      const isStale = now - (open.trend.at(-1)?.at ?? 0) > TREND_STEPS * FINEST.stepMs;
      if (open.current.size + open.coarser.size === 0 && isStale) this.open.delete(service);
    }
    const isDue = Math.abs(now - this.stepsWrittenAt) >= WRITE_STEPS_EVERY_MS;
    if (isDue) this.stepsWrittenAt = now;
    if ((isDue || this.unwritten.marks.length > 0) && this.writing.pending === 0) void this.write(isDue);
  }

  /** Resolves once the marks, and the closed steps if asked for, are stored or have failed to be. */
  write(withSteps: boolean): Promise<void> {
    return this.writing.add(async () => {
      const [steps, marks] = [withSteps ? [...this.unwritten.steps] : [], [...this.unwritten.marks]];
      if (steps.length + marks.length === 0) return;
      const stored = await this.store.add(steps, marks).then(
        () => true,
        (err: unknown) => this.log.debug({ err }, "cannot store the history of services"),
      );
      this.unwritten = {
        steps: this.unwritten.steps.slice(stored ? steps.length : -MOST_UNWRITTEN),
        marks: this.unwritten.marks.slice(stored ? marks.length : -MOST_UNWRITTEN),
      };
    });
  }

  /** A period from the finest tier that reaches back to its start, in few enough steps for a chart. */
  async steps(service: string, from: number, to: number, now: number): Promise<{ stepMs: number; steps: Step[] }> {
    const suits = ({ stepMs, keptMs }: (typeof TIERS)[number]): boolean =>
      now - from <= keptMs && (to - from) / stepMs <= 4 * MOST_POINTS;
    const tier = TIERS.find(suits) ?? TIERS[2];
    // A period is often a few moments longer than the round one that was meant.
    const stepMs = tier.stepMs * Math.max(1, Math.ceil((to - from) / tier.stepMs / MOST_POINTS - 0.01));
    const start = startOf(from, stepMs);

    const open = this.open.get(service);
    const current = [...(open?.current.values() ?? [])];
    const gathering = [open?.coarser.get(tier.stepMs), current.length > 0 && current.reduce(busiest)];
    const inMemory = [
      ...this.unwritten.steps.flatMap(([of, length, at, json]) =>
        of === service && length === tier.stepMs ? decodeStep(at, JSON.parse(json)) : [],
      ),
      ...gathering.flatMap((step) => (step ? { ...step } : [])),
    ];
    const stored = (await this.store.steps(service, tier.stepMs, start, to)).map(([at, row]) => decodeStep(at, row));
    return { stepMs, steps: coarsen([...stored, ...inMemory.filter(({ at }) => at >= start && at < to)], stepMs) };
  }

  trend(service: string, now: number): Pick<ServiceTrend, "cpuPercent" | "memoryBytes"> {
    const first = startOf(now, FINEST.stepMs) - (TREND_STEPS - 1) * FINEST.stepMs;
    const open = this.open.get(service);
    const current = [...(open?.current.values() ?? [])];
    const steps = [...(open?.trend ?? []), ...(current.length > 0 ? [current.reduce(busiest)] : [])];
    const byTime = new Map(steps.map((step) => [step.at, step]));
    const row = Array.from({ length: TREND_STEPS }, (_, index) => byTime.get(first + index * FINEST.stepMs));
    return {
      cpuPercent: row.map((step) => (step?.cpuPercent == null ? null : Math.round(step.cpuPercent * 10) / 10)),
      memoryBytes: row.map((step) => step?.memoryBytes ?? null),
    };
  }

  /** Stores the steps that are still gathering, too. */
  close(): Promise<void> {
    for (const [service, open] of this.open) this.closeSteps(service, open, Infinity);
    return this.write(true);
  }

  /** For its first minutes, a server takes the older part of a trend from what the one before it stored. */
  private async recallTrend(service: string, open: Open, at: number): Promise<void> {
    const from = at - TREND_STEPS * FINEST.stepMs;
    if (from > this.startedAt) return;
    const stored = await this.store.steps(service, FINEST.stepMs, from, at).catch(() => []);
    open.trend.unshift(...stored.map(([start, row]) => decodeStep(start, row)));
  }

  /** Closes those that do not hold the time `now`. */
  private closeSteps(service: string, open: Open, now: number): void {
    const isOver = ({ at }: Step, stepMs: number, time: number): boolean => startOf(time, stepMs) !== at;
    const closeCoarser = (time: number): void => {
      for (const [stepMs, step] of open.coarser) {
        if (!isOver(step, stepMs, time)) continue;
        this.unwritten.steps.push([service, stepMs, step.at, encodeStep(step)]);
        open.coarser.delete(stepMs);
      }
    };
    const [first] = open.current.values();
    if (first && !isOver(first, FINEST.stepMs, now)) return;
    if (first) {
      const step = [...open.current.values()].reduce(busiest);
      const { at, cpuPercent, memoryBytes } = step;
      open.current.clear();
      open.trend = [...open.trend.slice(1 - TREND_STEPS), { at, cpuPercent, memoryBytes }];
      this.unwritten.steps.push([service, FINEST.stepMs, at, encodeStep(step)]);
      closeCoarser(at);
      for (const { stepMs } of COARSER) {
        const earlier = open.coarser.get(stepMs);
        open.coarser.set(stepMs, earlier ? extend(earlier, step) : { ...step, at: startOf(at, stepMs) });
      }
    }
    closeCoarser(now);
  }
}
