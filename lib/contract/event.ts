import { z } from "zod";
import { egressContactShape } from "./egress";
import { limitNameSchema, limitsSchema } from "./limits";
import { mimeBundleSchema, stepErrorShape, type MimeBundle, type StepError } from "./repl";
import { verdictSchema } from "./verdict";

function event<T extends string, S extends z.ZodRawShape>(type: T, data: S) {
  return z.object({
    seq: z.number().describe("Counts from 1"),
    offsetMs: z.number().describe("From startedAt; 0 for what came before it"),
    type: z.literal(type),
    data: z.object(data),
  });
}

export const executionEventSchema = z
  .discriminatedUnion("type", [
    event("output", {
      stream: z.enum(["stdout", "stderr"]),
      text: z.string(),
      base64: z.string().optional().describe("The exact bytes, present only when they are not valid UTF-8"),
    }),
    event("verdict", { limit: limitNameSchema, before: verdictSchema, after: verdictSchema }),
    event("oom-kill", { count: z.number() }),
    event("forks-refused", { count: z.number() }),
    event("throttling", { active: z.boolean() }),
    event("limits-changed", { before: limitsSchema, after: limitsSchema, by: z.string().nullable() }),
    event("waived", { limits: z.array(limitNameSchema), by: z.string() }),
    event("stop", { reason: z.string(), by: z.string().nullable() }),
    event("egress", egressContactShape),
    event("result", { bundle: mimeBundleSchema, main: z.boolean().describe("It is the last expression's value") }),
    event("error", stepErrorShape),
    event("notice", { code: z.string(), message: z.string() }),
  ])
  .meta({ id: "ExecutionEvent" });
export type ExecutionEvent = z.infer<typeof executionEventSchema>;

type WithoutPosition<E> = E extends ExecutionEvent ? Pick<E, "type" | "data"> : never;
/** An event before it has its place in an execution. */
export type EventBody = WithoutPosition<ExecutionEvent>;
export type OutputData = Extract<ExecutionEvent, { type: "output" }>["data"];

export const OUTPUT_EVENTS = ["output", "result", "error"] as const;

export interface Outputs {
  stdout: string;
  stderr: string;
  results: MimeBundle[];
  error: StepError | null;
}

/** All that a program gave, from its events. */
export function outputsOf(events: Iterable<EventBody>): Outputs {
  const outputs: Outputs = { stdout: "", stderr: "", results: [], error: null };
  for (const { type, data } of events) {
    if (type === "output") outputs[data.stream] += data.text;
    if (type === "result") outputs.results[data.main ? "unshift" : "push"](data.bundle);
    if (type === "error") outputs.error = data;
  }
  return outputs;
}
