import { expect, it } from "vitest";
import { NO_LIMITS, type Execution } from "../../contract";
import { newExecution, sampleAt } from "../../store/fixtures/scratch-store";
import { barLines } from "./bars";

it("draws a row a second against the limit, and a gap only where nothing was measured", () => {
  const limits = { ...NO_LIMITS, cpu: 0.5 };
  const { execution } = newExecution("", { state: "finished", startedAt: sampleAt(0).at }, { limits });
  const samples = [
    sampleAt(0, { cpuPercent: null }),
    sampleAt(0.95, { cpuPercent: 25 }),
    sampleAt(2.05, { cpuPercent: 50, throttledPercent: 90 }),
    sampleAt(3.9, { cpuPercent: null }),
  ];
  expect(barLines("cpu", { execution: execution as Execution, samples, events: [] }, 200)).toEqual([
    expect.stringMatching(/^ 1 s █{5} {5}│ +25%$/),
    expect.stringMatching(/^ 2 s █{10}│ +50% throttled$/),
    expect.stringMatching(/^ 3 s █{10}│ +50% throttled$/),
    expect.stringMatching(/^ 4 s {11}│ +no data$/),
  ]);
});
