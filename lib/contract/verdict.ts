import { z } from "zod";
import { causeSchema, fixSchema } from "./cause";
import { formatLimit, limitNameSchema, LIMITS, type LimitName, type LimitValue } from "./limits";

export const verdictStatusSchema = z.enum(["enforced", "not-enforced", "not-set", "unverified", "not-applicable"]);
export type VerdictStatus = z.infer<typeof verdictStatusSchema>;

export type Reading<T = LimitValue> = { kind: "value"; value: T } | { kind: "unlimited" } | { kind: "unknown" };

const limitValueSchema = z.union([...new Set(Object.values(LIMITS).map((entry) => entry.value))]);
const readingSchema: z.ZodType<Reading> = z
  .discriminatedUnion("kind", [
    z.object({ kind: z.literal("value"), value: limitValueSchema }),
    z.object({ kind: z.literal("unlimited") }),
    z.object({ kind: z.literal("unknown") }),
  ])
  .meta({ id: "Reading" });

export const evidenceSchema = z
  .object({
    key: z.string().describe("What the judgement looks this up by"),
    source: z.enum(["kernel", "inspect", "engine", "stats", "behaviour"]),
    path: z.string(),
    raw: z.string(),
    at: z.string().describe("When this content was first read"),
    missing: z.literal(true).optional().describe("The file is known not to exist"),
    inside: z.literal(true).optional().describe("Read inside the sandbox rather than from the host"),
  })
  .meta({ id: "Evidence" });
export type Evidence = z.infer<typeof evidenceSchema>;

export const verdictSchema = z
  .object({
    limit: limitNameSchema,
    status: verdictStatusSchema,
    everNotEnforced: z.boolean(),
    flagged: z.boolean().describe("Not enforced, or not set where an expectation wants it"),
    mayBeDropped: z.boolean().describe("Not set, on an engine that would have erased the ask without a trace"),
    summary: z.string(),
    unit: z.enum(["cores", "bytes", "count", "rates", "setting"]),
    askedBy: z.enum(["request", "expectation", "container"]).nullable(),
    asked: readingSchema.describe("By the request or the container itself; by an expectation only if neither asks"),
    expected: readingSchema.nullable().describe("What a matching expectation demands besides"),
    recorded: readingSchema,
    effective: readingSchema,
    evidence: z.array(evidenceSchema).describe("Everything that the judgement read, and enough to repeat it"),
    cause: causeSchema.nullable(),
    fix: fixSchema.nullable(),
  })
  .meta({ id: "Verdict" });
export type Verdict = z.infer<typeof verdictSchema>;

export function formatReading(limit: LimitName, reading: Reading): string {
  if (reading.kind === "unknown") return "unknown";
  return formatLimit(limit, reading.kind === "value" ? reading.value : null);
}

export const assuranceSchema = z
  .enum(["held", "waived", "flagged", "unverified", "no-limits", "not-run", "pending"])
  .describe("The verdicts of one execution in a word");
export type Assurance = z.infer<typeof assuranceSchema>;

/** Flagged now, or not enforced at some earlier time. */
export function everFailed({ flagged, everNotEnforced }: Verdict): boolean {
  return flagged || everNotEnforced;
}

/** The worst thing that the verdicts say, at any time. A waived limit that failed is still no pass. */
export function assuranceOf(verdicts: readonly Verdict[], waived: readonly LimitName[]): Assurance {
  const failed = verdicts.filter(everFailed);
  if (failed.length > 0) return failed.every((verdict) => waived.includes(verdict.limit)) ? "waived" : "flagged";
  if (verdicts.length === 0 || verdicts.some((verdict) => verdict.status === "unverified")) return "unverified";
  if (!verdicts.some(isChosenAndEnforced)) return "no-limits";
  return verdicts.some((verdict) => verdict.mayBeDropped) ? "unverified" : "held";
}

/** Nearly every container has these without asking, so they alone do not read as "limits held". */
export const DEFAULT_LIMITS: readonly LimitName[] = ["seccomp", "hostAccess"];

function isChosenAndEnforced({ status, limit }: Verdict): boolean {
  return status === "enforced" && !DEFAULT_LIMITS.includes(limit);
}
