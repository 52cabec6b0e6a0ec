import { z } from "zod";
import { causeSchema, fixSchema } from "./cause";
import { egressEntrySchema } from "./egress";
import { engineFactsSchema } from "./engine";
import { mimeBundleSchema, replStepSchema, stepErrorShape } from "./repl";
import { fileInfoSchema, resolvedRequestSchema } from "./request";
import { usageSchema } from "./sample";
import { kindSchema } from "./sandbox";
import { assuranceSchema, verdictSchema } from "./verdict";
import { workspaceStatusSchema } from "./workspace";

export const stateSchema = z.enum(["queued", "running", "finished"]);

export const outcomeSchema = z.enum([
  "exited",
  "oom-killed",
  "timed-out",
  "output-limit",
  "killed",
  "limit-lost",
  "refused",
  "interrupted",
  "error",
  "unknown",
]);
export type Outcome = z.infer<typeof outcomeSchema>;

/** An execution as lists give it: without code, input or output. */
export const executionSummarySchema = z
  .object({
    id: z.string(),
    formatVersion: z.int().min(1).describe("The format that it was first stored in, and so the rules that judged it"),
    kind: kindSchema,
    engine: z.string(),
    host: z.string().nullable().describe("The name of the engine's host. Null until it has a sandbox."),
    sandboxId: z.string().nullable(),
    containerId: z.string().nullable(),
    containerName: z.string().nullable(),
    imageId: z.string().nullable(),
    caller: z.string().nullable().describe("The token's name; null for an observed container"),
    request: resolvedRequestSchema.omit({ code: true, stdin: true, stdinEncoding: true }),
    codeSha256: z.string().nullable(),
    createdAt: z.string(),
    startedAt: z.string().nullable().describe("When the code was released, or the observed container started"),
    finishedAt: z.string().nullable(),
    state: stateSchema,
    outcome: outcomeSchema.nullable(),
    assurance: assuranceSchema,
    flagged: z.boolean().describe("Some limit was flagged at some time, waived or not"),
    unwatchedMs: z
      .number()
      .describe("At most how long it ran while limitproof was not watching. No verdict covers that time."),
    cause: causeSchema.nullable(),
    fix: fixSchema.nullable(),
    summary: z.string(),
    exitCode: z.number().nullable(),
    signal: z.string().nullable(),
    truncated: z.boolean(),
    usage: usageSchema,
    verdicts: z.array(verdictSchema),
    artifacts: z.array(fileInfoSchema),
    artifactsOmitted: causeSchema.nullable().describe("Why some files did not come back"),
    workspaceStatus: workspaceStatusSchema
      .nullable()
      .describe("How a step found its workspace. One that is `new` or `expired` had no earlier files."),
    workspaceNotSaved: causeSchema.nullable().describe("Why the files of a step that ran were not kept"),
    repl: replStepSchema.nullable(),
    leftoverProcesses: z.number().describe("How many processes were still running when it exited, and were ended"),
    egress: z.array(egressEntrySchema).describe("The hosts that it called through its allow-list, refused ones too"),
    engineFacts: engineFactsSchema.nullable(),
  })
  .meta({ id: "ExecutionSummary" });
export type ExecutionSummary = z.infer<typeof executionSummarySchema>;

export const executionSchema = executionSummarySchema
  .extend({
    request: resolvedRequestSchema,
    stdout: z.string().describe("As UTF-8. The exact bytes are in the output events."),
    stderr: z.string(),
    results: z
      .array(mimeBundleSchema)
      .describe("Of a REPL's step: its last expression's value, then figures and tables"),
    error: z.object(stepErrorShape).nullable().describe("What a REPL's step raised. The traceback is in stderr too."),
  })
  .meta({ id: "Execution" });
export type Execution = z.infer<typeof executionSchema>;
