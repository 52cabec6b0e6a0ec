import { ACTIVITY_FIGURES, verdictStatusSchema, type Sample, type ServiceSample } from "../contract";
import { METRIC_NAMES, type Metric, type MetricLimit } from "../present/metrics";

type Figure = Exclude<keyof ServiceSample, "at">;
export type StepLimits = Record<Metric, Pick<MetricLimit, "value" | "status">>;

/** What was used in one stretch of time, and the limits at its end. `count` is the number of samples behind it. */
export interface Step extends Record<Figure, number | null> {
  at: number;
  count: number;
  limits: StepLimits;
}

/** Steps are stored in this order, so a new figure goes on the end. */
const FIGURES: Figure[] = [
  "cpuPercent",
  "peakCpuPercent",
  "throttledPercent",
  "memoryBytes",
  "pids",
  ...ACTIVITY_FIGURES,
];
const PEAKS = new Set<Figure>(["peakCpuPercent", "memoryBytes", "pids", "scratchBytes"]);
const STATUSES = verdictStatusSchema.options;

export function stepOf(sample: Sample, at: number, limits: StepLimits): Step {
  const step = { at, count: 1, limits } as Step;
  for (const figure of FIGURES) step[figure] = sample[figure === "peakCpuPercent" ? "cpuPercent" : figure] ?? null;
  return step;
}

/** A limit that failed at any time in a step, or in any replica, is never drawn as one that held. */
function laterLimits(earlier: StepLimits, later: StepLimits): StepLimits {
  if (earlier === later) return later;
  const limits = { ...later };
  for (const metric of METRIC_NAMES) if (earlier[metric].status === "not-enforced") limits[metric] = earlier[metric];
  return limits;
}

/** Adds what came later to a step, in place: means of the rates, and the highest of the peaks. */
export function extend(step: Step, later: Step): Step {
  const share = later.count / (step.count + later.count);
  for (const figure of FIGURES) {
    const [old, next] = [step[figure], later[figure]];
    if (next === null) continue;
    step[figure] = old === null ? next : PEAKS.has(figure) ? Math.max(old, next) : old + (next - old) * share;
  }
  step.count += later.count;
  step.limits = laterLimits(step.limits, later.limits);
  return step;
}

/** One step for containers that ran side by side. A limit binds each by itself, so the busiest is what to set it by. */
export function busiest(a: Step, b: Step): Step {
  const step = { ...a, count: Math.max(a.count, b.count), limits: laterLimits(a.limits, b.limits) };
  for (const figure of FIGURES) step[figure] = a[figure] === null ? b[figure] : Math.max(a[figure], b[figure] ?? 0);
  return step;
}

/** The same history in steps of `stepMs`, oldest first. */
export function coarsen(steps: readonly Step[], stepMs: number): Step[] {
  const merged: Step[] = [];
  for (const step of steps.toSorted((a, b) => a.at - b.at)) {
    const [at, last] = [step.at - (step.at % stepMs), merged.at(-1)];
    if (last?.at === at) extend(last, step);
    else merged.push({ ...step, at });
  }
  return merged;
}

function rounded(step: Step, figure: Figure): number | null {
  const digits = figure.endsWith("Percent") ? 10 : 1;
  return step[figure] === null ? null : Math.round(step[figure] * digits) / digits;
}

export function toSample(step: Step): ServiceSample {
  const sample = { at: new Date(step.at).toISOString() } as ServiceSample;
  for (const figure of FIGURES) sample[figure] = rounded(step, figure);
  return sample;
}

type Stored = [count: number, statuses: string, limits: (number | null)[], ...figures: (number | null)[]];

export function encodeStep(step: Step): string {
  const limits = METRIC_NAMES.map((metric) => step.limits[metric]);
  const figures = FIGURES.map((figure) => rounded(step, figure));
  while (figures.at(-1) === null) figures.pop();
  const statuses = limits.map(({ status }) => STATUSES.indexOf(status)).join("");
  return JSON.stringify([step.count, statuses, limits.map(({ value }) => value), ...figures] satisfies Stored);
}

export function decodeStep(at: number, stored: unknown): Step {
  const [count, statuses, values, ...figures] = stored as Stored;
  const step = { at, count, limits: {} } as Step;
  METRIC_NAMES.forEach((metric, index) => {
    step.limits[metric] = { value: values[index] ?? null, status: STATUSES[Number(statuses[index])] ?? "unverified" };
  });
  FIGURES.forEach((figure, index) => (step[figure] = figures[index] ?? null));
  return step;
}
