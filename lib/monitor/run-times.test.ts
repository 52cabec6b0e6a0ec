import { expect, it } from "vitest";
import { endOf, outputSince, outputUntil, startOf } from "./run-times";

const at = (seconds: number) => new Date(Date.UTC(2026, 0, 1, 0, 0, 0, Math.round(seconds * 1000)));
const record = (started: number | null, finished: number | null = null) => ({
  createdAt: at(0).toISOString(),
  startedAt: started === null ? null : at(started).toISOString(),
  finishedAt: finished === null ? null : at(finished).toISOString(),
});

it.each([
  ["the record's time, which is earlier than the event's", record(10), 10.2, 10],
  ["the event's time when the record is already of the next run", record(12), 10.2, 10.2],
  ["the event's time when the record was taken before the start", record(null), 10.2, 10.2],
  ["the event's time when the container is gone", null, 10.2, 10.2],
  ["the record's time for a container that was found in a list", record(10), null, 10],
])("takes as the start %s", (_name, seen, announced, expected) => {
  expect(startOf(seen, announced === null ? null : { at: at(announced) })).toBe(at(expected).toISOString());
});

it.each([
  ["its creation, on the first run", record(10), 0],
  ["just after the last run ended, on a restart", record(10, 8), 8.001],
  ["a little before its start, when it has ended since", record(10, 11), 8],
])("reads a log from %s", (_name, seen, expected) => {
  expect(outputSince(seen)).toEqual(at(expected));
});

it.each([
  ["the announced end of the last run, whose lines can be stamped after its exit", record(10, 8), 8.5, 8.5],
  ["that end too, when it has ended since", record(10, 11), 9.5, 9.5],
  ["the last run's exit, when only an older end was announced", record(10, 8), 3, 8.001],
])("reads a log from %s", (_name, seen, earlierEnd, expected) => {
  expect(outputSince(seen, at(earlierEnd))).toEqual(at(expected));
});

it.each([
  ["the announced end, and not the exit", record(10, 14), at(15), at(15.001)],
  ["the announced end, when the next run has begun", record(16, 14), at(15), at(15.001)],
  ["the next run's start, when no end was announced", record(16, 14), null, at(16)],
  ["its very end, when nothing has run since", record(10, 14), null, undefined],
])("reads a log up to %s", (_name, seen, announced, expected) => {
  expect(outputUntil(seen, at(10).toISOString(), announced)).toEqual(expected);
});

it.each([
  ["the record's time", record(10, 14), 14],
  ["the event's time when the record still shows an earlier run's end", record(10, 8), 15],
  ["the event's time when the record shows a later run's end", record(16, 17), 15],
  ["the event's time when the container is gone", null, 15],
])("takes as the end %s", (_name, seen, expected) => {
  expect(endOf(seen, at(10).toISOString(), at(15))).toBe(at(expected).getTime());
});
