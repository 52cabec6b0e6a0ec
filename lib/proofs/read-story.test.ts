import { expect, it } from "vitest";
import { storySchema } from "../contract";
import { figureOf, verdictOn } from "../present/comparison";
import { tellStory } from "../present/tell-story";
import { judgeAgain } from "../limits/fixtures/judged";
import { EIGHT_LOOPS } from "./eight-loops";
import { readStory } from "./read-story";

const story = readStory();
const { before, after } = story;

it("ships a recording that fits today's contract, with every word of its telling filled in", () => {
  expect(storySchema.safeParse(story).error).toBeUndefined();
  const { fix, ...words } = tellStory(story);
  expect(fix?.commands.length).toBeGreaterThan(0);
  expect(JSON.stringify(words)).not.toMatch(/undefined|null|NaN/);
});

it("tells of the same loops, refused, then running away, then held to half a core", () => {
  const executions = [before.refused, before.runaway, after.limited].map(({ execution }) => execution);
  expect(executions.map(({ request }) => request.code)).toEqual(Array(3).fill(EIGHT_LOOPS));
  expect(executions.map(({ assurance }) => assurance)).toEqual(["not-run", "waived", "held"]);
  const statuses = executions.map((execution) => judgeAgain(verdictOn(execution, "cpu")!).status);
  expect(statuses).toEqual(["not-enforced", "not-enforced", "enforced"]);
  expect(parseFloat(figureOf("cpu", before.runaway)!)).toBeGreaterThan(100);
  expect(parseFloat(figureOf("cpu", after.limited)!)).toBeLessThanOrEqual(60);
});
