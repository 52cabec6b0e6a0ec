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

export const historyFilterSchema = z.strictObject({
  from: instant.optional().describe("Executions that had not finished before this time"),
  to: instant.optional().describe("Executions created before this time"),
  state: stateSchema.optional(),
  outcome: outcomeSchema.optional(),
  assurance: assuranceSchema.optional(),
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
  exitCode: countParam(0, 255).optional(),
  image: word.optional(),
  q: word.optional().describe("Text in the code or the command, in either case"),
});
export type HistoryFilter = z.infer<typeof historyFilterSchema>;

export const historyQuerySchema = historyFilterSchema.extend({
  limit: countParam(1, 200).default(50),
  cursor: cursorParam.optional(),
});
export type HistoryQuery = Partial<z.output<typeof historyQuerySchema>>;

export const historyTotalsSchema = z
  .object({
    total: z.number(),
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
