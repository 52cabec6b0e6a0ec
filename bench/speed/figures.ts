export function percentile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)] ?? NaN;
}

export const median = (values: readonly number[]): number => percentile(values, 0.5);
export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
export const ratio = (ours: number, baseline: number): string => `${(ours / baseline).toFixed(3)}×`;

export function spread(values: readonly number[], unit = "ms"): string {
  return `median ${median(values).toFixed(1)} ${unit}, p95 ${percentile(values, 0.95).toFixed(1)} ${unit}`;
}

export function print(what: string, ...figures: string[]): void {
  console.log(`  ${what.padEnd(52)} ${figures.join("; ")}`);
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
