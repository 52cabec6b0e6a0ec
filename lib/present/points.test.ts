import fc from "fast-check";
import { expect, it } from "vitest";
import { valueTicks } from "../../components/charts/axes";
import { METRIC_NAMES } from "./metrics";
import { peakOf, thinPoints } from "./points";

const SEEDED = { seed: 1, numRuns: 100 };

it("thins a long run without losing its peak or its gap", () => {
  fc.assert(
    fc.property(fc.nat(4999), fc.nat(4999), (spike, gap) => {
      fc.pre(spike !== gap);
      const points = Array.from({ length: 5000 }, (_, ms) => ({
        ms,
        value: ms === gap ? null : ms === spike ? 900 : ms % 7,
      }));
      const thinned = thinPoints(points, { startMs: 0, endMs: 5000 });
      expect(thinned.length).toBeLessThan(500);
      expect(peakOf(thinned)).toBe(900);
      expect(thinned).toContainEqual({ ms: gap, value: null });
    }),
    SEEDED,
  );
});

it("starts every axis at zero, with both the peak and the limit in view", () => {
  const amount = fc.integer({ min: 0, max: 2 ** 31 - 1 });
  fc.assert(
    fc.property(fc.constantFrom(...METRIC_NAMES), amount, fc.option(amount), (metric, peak, limit) => {
      const ticks = valueTicks(metric, peak, limit);
      expect(ticks[0]).toBe(0);
      expect(ticks.at(-1)).toBeGreaterThan(Math.max(peak, limit ?? 0));
      expect(ticks.length).toBeLessThanOrEqual(6);
    }),
    SEEDED,
  );
});
