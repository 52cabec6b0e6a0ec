import type { Policy } from "../policy/policy";

/** A bucket of requests for each token, so that a runaway client slows only itself. */
export class RateLimit {
  private readonly buckets = new Map<string, { left: number; atMs: number }>();

  constructor(private readonly rules: Policy["rateLimit"]) {}

  /** Counts one request, unless the bucket is empty. */
  admits(name: string, nowMs = performance.now()): boolean {
    const { perSecond, burst } = this.rules;
    const { left, atMs } = this.buckets.get(name) ?? { left: burst, atMs: nowMs };
    const available = Math.min(burst, left + ((nowMs - atMs) / 1000) * perSecond);
    const admitted = available >= 1;
    this.buckets.set(name, { left: admitted ? available - 1 : available, atMs: nowMs });
    return admitted;
  }
}
