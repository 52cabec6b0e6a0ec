import type { z } from "zod";
import { checkInput, LimitproofError, parseInput, SIGN_IN } from "../contract";

/** A parameter that is given several values becomes a list, and is refused unless its schema takes one. */
export function readQuery<T>(schema: z.ZodType<T>, parameters: Record<string, string[]>): T {
  const given = Object.fromEntries(
    Object.entries(parameters).flatMap(([name, all]) => {
      // A form leaves an unused filter empty.
      const values = [...new Set(all)].filter((value) => value !== "" && name !== SIGN_IN.fileKeyParam);
      return values.length === 0 ? [] : [[name, values.length === 1 ? values[0] : values]];
    }),
  );
  const checked = checkInput(schema, given);
  const repeated =
    "problems" in checked &&
    checked.problems.find(({ path }) => path.length === 1 && Array.isArray(given[String(path[0])]));
  if (!repeated) return parseInput(schema, given);
  const name = String(repeated.path[0]).slice(0, 200);
  throw new LimitproofError("invalid-request", `${name}: is given too often, with different values; keep one`);
}
