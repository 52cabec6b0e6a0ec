import { expect, it } from "vitest";
import { outcomeSchema, type Execution } from "../../contract";
import { EXIT_CODES, exitCodeOf } from "./exit-code";

it("passes on a program's own code, and gives each other outcome the code that the help lists", () => {
  const codes = outcomeSchema.options.map((outcome) => [outcome, exitCodeOf({ outcome, exitCode: 3 } as Execution)]);
  expect(Object.fromEntries(codes)).toEqual({
    exited: 3,
    "limit-lost": 122,
    "output-limit": 123,
    "timed-out": 124,
    interrupted: 125,
    error: 125,
    unknown: 125,
    refused: 126,
    "oom-killed": 137,
    killed: 143,
  });
  for (const [, code] of codes.slice(1)) expect(EXIT_CODES).toContain(`  ${code}  `);
});
