import { expect, it } from "vitest";
import { formatTime } from "@/components/format/time";
import { describeGaps } from "./describe-gaps";

const at = (seconds: number) => new Date(seconds * 1000).toISOString();
const gap = (engine: string | null, from: number, to: number) =>
  ({ engine, from: at(from), to: at(to), reason: "not-watching" }) as const;
const period = (from: number, to: number) => `from ${formatTime(at(from))} to ${formatTime(at(to))}`;

it("tells one restart once, at its widest", () => {
  expect(describeGaps([gap("b", 11, 60), gap("a", 10, 61)])).toEqual([`Not watching ${period(10, 61)} on a and b`]);
});

it("keeps apart an engine that came back later, and what retention deleted", () => {
  expect(describeGaps([gap("a", 10, 60), gap("b", 10, 90), { ...gap(null, 10, 60), reason: "pruned" }])).toEqual([
    `Not watching ${period(10, 60)} on a`,
    `Not watching ${period(10, 90)} on b`,
    `Deleted by retention ${period(10, 60)}`,
  ]);
});
