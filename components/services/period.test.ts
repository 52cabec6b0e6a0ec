import { expect, it } from "vitest";
import type { ServiceSamples } from "@/lib/contract";
import { periodOf } from "./period";
import { clockPoints } from "./service-points";

const local = (day: number, hour: number) => new Date(2026, 5, day, hour);

it.each([
  [3, undefined],
  [9, local(10, 8).toISOString()],
  [23, local(10, 8).toISOString()],
])("takes last night at %i o'clock to run from yesterday evening", (hour, to) => {
  expect(periodOf({ range: "night", from: null, to: null }, local(10, hour).getTime())).toEqual({
    from: local(9, 20).toISOString(),
    to,
  });
});

it("breaks a line where steps are missing, draws a lone step, and ends where the service did", () => {
  const iso = (second: number) => new Date(second * 1000).toISOString();
  const items = [0, 10, 50].map((second) => ({ at: iso(second), pids: second + 1 }));
  const points = clockPoints({ from: iso(0), to: iso(100), stepMs: 10_000, items } as ServiceSamples, "pids");
  expect(points.map(({ ms, value }) => `${Math.round(ms / 1000)}:${value}`).join(" ")).toBe(
    "0:1 5:1 15:11 20:11 20:null 50:51 55:51 60:51 60:null",
  );
});
