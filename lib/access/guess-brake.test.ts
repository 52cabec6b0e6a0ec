import { expect, it } from "vitest";
import { GuessBrake } from "./guess-brake";

const LONG = "a".repeat(48);

function afterMistakes(count: number) {
  const brake = new GuessBrake();
  return { brake, delays: Array.from({ length: count }, () => brake.delayFor("wrong", false, 0)) };
}

it("answers ten mistakes at once, and holds each later one for a second", () => {
  expect(afterMistakes(12).delays).toEqual([...Array(10).fill(0), 1000, 1000]);
});

it("keeps a guesser who waits for each answer slowed", () => {
  const { brake } = afterMistakes(11);
  for (let second = 1; second < 100; second++) expect(brake.delayFor("wrong", false, second * 1000)).toBe(1000);
});

it.each([
  ["a long valid token is never held", LONG, true, 0, 0],
  ["a long wrong one is", LONG, false, 0, 1000],
  ["a short valid one is held no longer than a wrong one", "hunter2", true, 0, 1000],
  ["and not at all once the guessing has stopped", "hunter2", true, 13_000, 0],
])("after a flood of mistakes, %s", (_, token, valid, atMs, delay) => {
  expect(afterMistakes(10_000).brake.delayFor(token, valid, atMs)).toBe(delay);
});
