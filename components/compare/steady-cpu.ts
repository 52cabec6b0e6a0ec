import { type Sample } from "@/lib/contract";
import { meanCpuPercent } from "@/lib/present/comparison";

const WINDOW_MS = 450;
const SHORT_RUN_MS = 3000;

/**
 * Joins a run's first, quick samples into means over about half a second. They come as often as the scheduler's period,
 * so one by one they swing across a limit that holds. A short run has too few to spare.
 */
export function steadyCpu(samples: readonly Sample[]): readonly Sample[] {
  const times = samples.map(({ at }) => Date.parse(at));
  const between = (from: number, to: number): number => (times.at(to) ?? 0) - (times[from] ?? 0);
  if (between(0, -1) < SHORT_RUN_MS) return samples;
  let from = 0;
  return samples.flatMap((sample, index) => {
    if (index > 0 && between(from, index) < WINDOW_MS) return [];
    const joined = samples.slice(from, index + 1);
    from = index;
    return index === 0 ? sample : { ...sample, cpuPercent: meanCpuPercent(joined) };
  });
}
