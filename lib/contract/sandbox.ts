import { z } from "zod";
import { limitsInputSchema, limitsWith } from "./limits";
import { sampleSchema } from "./sample";
import { serviceNameSchema } from "./service";
import { verdictSchema } from "./verdict";

export const kindSchema = z.enum(["managed", "observed"]);

export const sandboxSchema = z
  .object({
    id: z.string(),
    containerId: z.string(),
    name: z.string(),
    image: z.string(),
    engine: z.string(),
    host: z.string().describe("The name of the engine's host that it runs on"),
    kind: kindSchema,
    caller: z.string().nullable(),
    service: serviceNameSchema.nullable().describe("Null for a sandbox that limitproof started"),
    startedAt: z.string(),
    paused: z.boolean(),
    health: z.enum(["starting", "healthy", "unhealthy"]).nullable().describe("Null if it has no health check"),
    flagged: z.boolean(),
    activeExecutionIds: z.array(z.string()),
    evidenceFrom: z.enum(["host", "inside", "engine"]).describe("`engine`: no kernel file could be read"),
    sample: sampleSchema.nullable(),
    verdicts: z.array(verdictSchema),
  })
  .meta({ id: "Sandbox" });
export type Sandbox = z.infer<typeof sandboxSchema>;

export const THROTTLE_LIMITS = limitsWith("gauged");
export const throttleRequestSchema = z.strictObject({
  limits: limitsInputSchema.refine((limits) => {
    const entries = Object.entries(limits);
    const allowed: readonly string[] = THROTTLE_LIMITS;
    return entries.length > 0 && entries.every(([name, value]) => allowed.includes(name) && value !== null);
  }, 'must set cpu, memory or pids to a value; try {"cpu": 0.5}'),
});
export type ThrottleRequest = z.input<typeof throttleRequestSchema>;
