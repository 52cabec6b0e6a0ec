import { z } from "zod";
import { causeSchema, fixSchema } from "./cause";
import { engineFactsSchema, hostSchema } from "./engine";
import { stateSchema } from "./execution";
import type { LimitName } from "./limits";
import { countParam, cursorParam } from "./page";

export const PROVABLE_LIMITS = [
  "cpu",
  "memory",
  "pids",
  "tmpfs",
  "readOnlyRoot",
  "network",
  "capabilities",
  "noNewPrivileges",
  "cpuset",
  "io",
] as const satisfies LimitName[];
const provableLimitSchema = z.enum(PROVABLE_LIMITS);
export type ProvableLimit = z.infer<typeof provableLimitSchema>;

const proofResultSchema = z.enum(["holds", "does-not-hold", "inconclusive", "not-available"]);
export type ProofResult = z.infer<typeof proofResultSchema>;

export const PROOF_RESULT_WORDS: Record<ProofResult, string> = {
  holds: "Holds",
  "does-not-hold": "Does not hold",
  inconclusive: "Inconclusive",
  "not-available": "Not available",
};

const proofLegSchema = z
  .object({
    executionId: z.string(),
    observed: z.string().nullable().describe("What the load did, in a few words; null until it has ended"),
  })
  .meta({ id: "ProofLeg" });
export type ProofLeg = z.infer<typeof proofLegSchema>;

const proofSchema = z
  .object({
    limit: provableLimitSchema,
    load: z.string().describe("What both executions try"),
    state: stateSchema,
    result: proofResultSchema.nullable().describe("Null until finished"),
    control: proofLegSchema.nullable().describe("The execution without the limit"),
    limited: proofLegSchema.nullable().describe("The execution with it"),
    allowList: proofLegSchema
      .optional()
      .describe(
        "Of the network: an execution that tries an allowed listener, a denied one, and a way around the proxy",
      ),
    cause: causeSchema.nullable().describe("Why the result is not `holds`"),
    fix: fixSchema.nullable(),
  })
  .meta({ id: "Proof" });
export type Proof = z.infer<typeof proofSchema>;

export const proofRunSchema = z
  .object({
    id: z.string(),
    engine: z.string(),
    caller: z.string(),
    state: stateSchema.exclude(["queued"]),
    createdAt: z.string(),
    finishedAt: z.string().nullable(),
    summary: z.string(),
    proofs: z.array(proofSchema),
    engineFacts: engineFactsSchema,
    host: hostSchema.describe("The diagnosis when the run began"),
  })
  .meta({ id: "ProofRun" });
export type ProofRun = z.infer<typeof proofRunSchema>;

export const proofRequestSchema = z.strictObject({
  engine: z.string().max(255).optional(),
  host: z.string().max(255).optional().describe("One of the engine's hosts. By default, its only one"),
  limits: z
    .array(provableLimitSchema)
    .min(1, "must name a limit; leave it out to prove them all")
    .max(64)
    .default([...PROVABLE_LIMITS]),
  wait: z.boolean().default(true),
});
export type ProofRequest = z.input<typeof proofRequestSchema>;

export const proofRunsQuerySchema = z.strictObject({
  engine: z.string().max(255).optional(),
  limit: countParam(1, 100).default(20),
  cursor: cursorParam.optional(),
});
export type ProofRunsQuery = Partial<z.output<typeof proofRunsQuerySchema>>;
