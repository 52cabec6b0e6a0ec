import { z } from "zod";
import { outcomeSchema, stateSchema } from "./execution";
import { limitNameSchema } from "./limits";
import { countParam, cursorParam } from "./page";
import { kindSchema } from "./sandbox";
import { assuranceSchema, verdictStatusSchema } from "./verdict";

const instant = z.iso.datetime({
  offset: true,
  error: "must be a time with its zone; try 2026-01-31T09:00:00Z, and write + as %2B in a URL",
});
const word = z.string().min(1).max(1200);

/** A parameter that may be repeated, for executions that have any of its values. */
function anyOf<T extends z.ZodEnum>(one: T) {
  const error = `must be one of ${one.options.join(", ")}`;
  return z
    .union([one, z.array(one).max(16)], { error })
    .optional()
    .describe("Repeat it for any of several");
}

export const searchInSchema = z.enum(["code", "output", "all"]);

export const historyFilterSchema = z.strictObject({
  from: instant.optional().describe("Executions that had not finished before this time"),
  to: instant.optional().describe("Executions created before this time"),
  state: stateSchema.optional(),
  outcome: anyOf(outcomeSchema),
  assurance: anyOf(assuranceSchema),
  verdict: verdictStatusSchema.optional().describe("Some limit has this status; `not-enforced` matches at any time"),
  verdictLimit: limitNameSchema.optional().describe("Narrows `verdict` to one limit"),
  engine: word.optional(),
  kind: kindSchema.optional(),
  caller: word.optional(),
  label: z
    .union([word, z.array(word).max(16)])
    .optional()
    .describe("`name` or `name=value`. Repeat it for executions that have all of several."),
  id: word.optional(),
  containerName: word.optional(),
  exitCode: z
    .union([z.literal("nonzero"), countParam(0, 255)], { error: "must be a whole number from 0 to 255, or nonzero" })
    .optional(),
  image: word.optional(),
  called: z
    .string()
    .regex(/^\s*[\w.:[\]-]{1,255}\s*$/, "must be a host's name or address; try example.org")
    .optional()
    .describe("It called this host, whether that was allowed or refused"),
  refused: z
    .union([z.boolean(), z.stringbool()], { error: "must be true or false" })
    .optional()
    .describe("Whether a host that it called was refused"),
  q: word.optional().describe("Text to search for, in either case"),
  searchIn: searchInSchema.optional().describe("Where `q` looks. The default is `code`, which has the command too."),
});
export type HistoryFilter = z.infer<typeof historyFilterSchema>;

export const historyQuerySchema = historyFilterSchema.extend({
  limit: countParam(1, 200).default(50),
  cursor: cursorParam.optional(),
});
export type HistoryQuery = Partial<z.output<typeof historyQuerySchema>>;

export const totalsQuerySchema = historyFilterSchema.extend({
  groupBy: z
    .string()
    .trim()
    .regex(/^[^=]{1,1200}$/, "must be the name of a label, without a value")
    .optional()
    .describe("A label's name"),
});
export type TotalsQuery = z.infer<typeof totalsQuerySchema>;

export const MOST_GROUPS = 100;

const endingsSchema = z.object({
  total: z.number(),
  byOutcome: z.record(outcomeSchema, z.number()).describe("The rest of the total have not finished"),
  byExitCode: z.record(z.string(), z.number()).describe("Of those whose outcome is `exited`"),
});
export type Endings = z.infer<typeof endingsSchema>;

export const historyTotalsSchema = endingsSchema
  .extend({
    groups: z
      .array(endingsSchema.extend({ value: z.string().nullable().describe("Null for those that lack the label") }))
      .optional()
      .describe(`With \`groupBy\`: the ${MOST_GROUPS} largest groups, largest first`),
    byAssurance: z.record(assuranceSchema, z.number()),
    partlyWatched: z.number().describe("How many of them ran for a time while limitproof was not watching"),
    gaps: z
      .array(
        z.object({
          engine: z.string().nullable().describe("Null when it concerns every engine"),
          from: z.string(),
          to: z.string(),
          reason: z.enum(["not-watching", "pruned"]),
        }),
      )
      .describe("Periods in which history may be incomplete, newest first"),
  })
  .meta({ id: "HistoryTotals" });
export type HistoryTotals = z.infer<typeof historyTotalsSchema>;

export const samplesQuerySchema = z.strictObject({
  limit: countParam(1, 10_000).default(5000),
  cursor: cursorParam.optional(),
  points: countParam(10, 10_000)
    .optional()
    .describe("Gives the whole run in one page of about this many samples, keeping its peaks and gaps"),
});

export const eventsQuerySchema = z.strictObject({
  limit: countParam(1, 10_000).default(5000),
  cursor: cursorParam.optional(),
});
