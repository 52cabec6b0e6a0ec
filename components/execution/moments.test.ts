import { expect, it } from "vitest";
import { markersOf, type Moment } from "./moments";

const KINDS = {
  throttling: { tone: "info", limits: [] },
  kill: { tone: "info", limits: ["memory"] },
  lost: { tone: "bad", limits: ["cpu"] },
} as const;

it.each([
  [{ throttling: 1900, kill: 1905 }, ["kill"]],
  [{ kill: 1900, throttling: 1905 }, ["kill"]],
  [{ kill: 1900, lost: 1905 }, ["lost"]],
  [{ lost: 1900, kill: 1905 }, ["lost"]],
  [{ throttling: 1800, kill: 1905 }, ["throttling", "kill"]],
])("of %o, the scrubber marks %o", (times, marked) => {
  const moments = Object.entries(times).map(([text, ms], seq): Moment => ({
    seq,
    ms,
    text,
    ...KINDS[text as keyof typeof KINDS],
  }));
  expect(markersOf(moments, { startMs: 0, endMs: 2000 }).map(({ text }) => text)).toEqual(marked);
});
