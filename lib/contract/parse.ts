import type { z } from "zod";
import { LimitproofError } from "./error";

const TYPE_NAMES: Record<string, string> = { int: "whole number", record: "object" };

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type") {
    const expected = TYPE_NAMES[issue.expected] ?? issue.expected;
    return issue.input === undefined ? "is required" : `must be ${/^[aeiou]/.test(expected) ? "an" : "a"} ${expected}`;
  }
  if (issue.code === "invalid_value") return `must be one of: ${issue.values.map(String).join(", ")}`;
  if (issue.code === "invalid_key") return issue.issues[0]?.message;
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
    return `is not a known field; use ${known.join(", ")}`;
  }
  return undefined;
}

export interface InputProblem {
  path: PropertyKey[];
  /** The field's name, then what is wrong and how to mend it. */
  message: string;
}

export function checkInput<T>(schema: z.ZodType<T>, input: unknown): { value: T } | { problems: InputProblem[] } {
  const result = schema.safeParse(input, { error: plainMessage });
  if (result.success) return { value: result.data };
  const problems = result.error.issues.map((issue) => {
    const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    return { path, message: `${path.map(String).join(".").slice(0, 200) || "request"}: ${issue.message}` };
  });
  return { problems };
}

/** The path to a key named `__proto__`, which zod would drop without a word. */
function reservedKey(input: unknown): string | undefined {
  if (typeof input !== "object" || input === null) return undefined;
  for (const [key, value] of Object.entries(input)) {
    if (key === "__proto__") return key;
    const below = reservedKey(value);
    if (below) return `${key}.${below}`;
  }
  return undefined;
}

/** Parses a user's input, or throws `invalid-request` naming the first few fields at fault. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const reserved = reservedKey(input);
  if (reserved)
    throw new LimitproofError("invalid-request", `${reserved.slice(-200)}: is a reserved name; choose another`);
  const result = checkInput(schema, input);
  if ("value" in result) return result.value;
  const messages = result.problems.slice(0, 3).map((problem) => problem.message);
  throw new LimitproofError("invalid-request", messages.join(". "));
}
