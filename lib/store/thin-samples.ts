import type { Sample } from "../contract";

const FIGURES = ["cpuPercent", "memoryBytes", "pids"] as const;
const KEPT_A_BUCKET = FIGURES.length + 2;

/** Of one stretch: its first sample, a gap, and each figure's peak. */
export function telling(bucket: Sample[]): Sample[] {
  const peaks = FIGURES.map((figure) =>
    bucket.reduce((peak, sample) => ((sample[figure] ?? -1) > (peak[figure] ?? -1) ? sample : peak)),
  );
  const gap = bucket.find((sample) => FIGURES.some((figure) => sample[figure] === null));
  const kept = new Set([bucket[0], gap, ...peaks]);
  return bucket.filter((sample) => kept.has(sample));
}

/** At most `points` + 1 real samples: from each stretch its first, a gap, and each figure's peak; then the last. */
export function thinSamples(samples: Sample[], points: number): Sample[] {
  if (samples.length <= points) return samples;
  const size = Math.ceil(samples.length / Math.max(1, Math.floor(points / KEPT_A_BUCKET)));
  const thinned: Sample[] = [];
  for (let start = 0; start < samples.length - 1; start += size) {
    thinned.push(...telling(samples.slice(start, Math.min(start + size, samples.length - 1))));
  }
  return [...thinned, ...samples.slice(-1)];
}
