import { expect, it } from "vitest";
import { sampleAt } from "@/lib/store/fixtures/scratch-store";
import { steadyCpu } from "./steady-cpu";

const swinging = (count: number) =>
  Array.from({ length: count }, (_, n) => sampleAt(n / 8, { cpuPercent: n === 0 ? null : 100 * (n % 2) }));

it("joins quick samples into their mean, and keeps slow ones and gaps as they are", () => {
  const samples = [...swinging(25), sampleAt(4, { cpuPercent: null }), sampleAt(5, { cpuPercent: 180 })];
  expect(steadyCpu(samples).map(({ cpuPercent }) => cpuPercent)).toEqual([null, 50, 50, 50, 50, 50, 50, null, 180]);
});

it("leaves a short run alone", () => {
  expect(steadyCpu(swinging(9))).toEqual(swinging(9));
  expect(steadyCpu([])).toEqual([]);
});
