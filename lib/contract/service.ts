import { z } from "zod";
import { countParam } from "./page";
import { verdictStatusSchema } from "./verdict";

/** Gravest first. */
export const ATTENTION_KINDS = [
  "down",
  "oom-killed",
  "frozen",
  "restarting",
  "unhealthy",
  "throttled",
  "near-limit",
] as const;
export type AttentionKind = (typeof ATTENTION_KINDS)[number];

export const attentionSchema = z
  .object({
    kind: z.enum(ATTENTION_KINDS),
    summary: z.string(),
    since: z.string(),
    lastLines: z.array(z.string()).describe("The end of the log of a container that crashed. Only an admin gets any."),
  })
  .meta({ id: "Attention" });
export type Attention = z.infer<typeof attentionSchema>;

export const serviceNameSchema = z.object({
  group: z.string().nullable().describe("Its Compose project, Swarm stack or Kubernetes namespace"),
  name: z.string(),
});
export type ServiceName = z.infer<typeof serviceNameSchema>;

export const serviceKeySchema = serviceNameSchema.extend({ engine: z.string() });
export type ServiceKey = z.infer<typeof serviceKeySchema>;

/** One string for each service, for maps. */
export function serviceId({ engine, group, name }: ServiceKey): string {
  return JSON.stringify([engine, group, name]);
}

export const serviceSchema = serviceKeySchema
  .extend({
    image: z.string().describe("That of its newest container"),
    sandboxIds: z.array(z.string()).describe("Those that run now. There is none while it is down or between restarts."),
    attention: z.array(attentionSchema).describe("Gravest first"),
  })
  .meta({ id: "Service" });
export type Service = z.infer<typeof serviceSchema>;

const figure = z.number().nullable();

export const serviceSampleSchema = z
  .object({
    at: z.string().describe("The start of its step"),
    cpuPercent: figure.describe("The mean; 100 is one core"),
    peakCpuPercent: figure.describe("The busiest second"),
    throttledPercent: figure,
    memoryBytes: figure.describe("The peak of the working set"),
    pids: figure.describe("The peak"),
    scratchBytes: figure.describe("The peak"),
    diskReadBytesPerSecond: figure,
    diskWriteBytesPerSecond: figure,
    networkInBytesPerSecond: figure,
    networkOutBytesPerSecond: figure,
    cpuPressurePercent: figure,
    memoryPressurePercent: figure,
    ioPressurePercent: figure,
  })
  .meta({ id: "ServiceSample", description: "One step of time. Of several replicas, each figure is the busiest's." });
export type ServiceSample = z.infer<typeof serviceSampleSchema>;

export const serviceMarkSchema = z
  .object({
    at: z.string(),
    kind: z.enum(["start", "exit", "crash", "stop", "oom-kill", "unhealthy", "healthy", "limits-changed"]),
    count: z.number().describe("How many of its kind this stands for. The other fields are the latest's."),
    summary: z.string(),
    executionId: z.string().nullable(),
  })
  .meta({ id: "ServiceMark" });
export type ServiceMark = z.infer<typeof serviceMarkSchema>;

const limitSteps = z.array(z.object({ at: z.string(), value: figure, status: verdictStatusSchema }));

export const serviceSamplesSchema = z
  .object({
    from: z.string(),
    to: z.string(),
    stepMs: z.number(),
    items: z.array(serviceSampleSchema).describe("A step in which nothing ran, or nothing was watched, is left out"),
    limits: z
      .object({ cpu: limitSteps, memory: limitSteps, pids: limitSteps })
      .describe("Each limit from `at` until its next entry, in the unit of the samples"),
    marks: z.array(serviceMarkSchema),
    executions: z
      .array(
        z.object({
          id: z.string(),
          containerName: z.string(),
          startedAt: z.string(),
          finishedAt: z.string().nullable(),
          summary: z.string(),
          crashed: z.boolean(),
        }),
      )
      .describe("The newest 50 of the period"),
  })
  .meta({ id: "ServiceSamples" });
export type ServiceSamples = z.infer<typeof serviceSamplesSchema>;

export const serviceTrendSchema = serviceKeySchema
  .extend({ cpuPercent: z.array(figure), memoryBytes: z.array(figure) })
  .meta({ id: "ServiceTrend", description: "The last five minutes in steps of 10 s, oldest first. Null is a gap." });
export type ServiceTrend = z.infer<typeof serviceTrendSchema>;

export const serviceLogSchema = z
  .object({
    items: z.array(
      z.object({ at: z.string(), containerName: z.string(), stream: z.enum(["stdout", "stderr"]), text: z.string() }),
    ),
    problems: z.array(z.string()).describe("Why some of the log may be missing"),
  })
  .meta({ id: "ServiceLog" });
export type ServiceLog = z.infer<typeof serviceLogSchema>;

export const suggestionsSchema = z
  .object({
    from: z.string().nullable().describe("The start of the history that was used. Null if there is none."),
    to: z.string(),
    items: z.array(
      z.object({
        limit: z.enum(["cpu", "memory", "pids"]),
        value: figure.describe("In cores, bytes or processes. Null when no limit is suggested."),
        reason: z.string().describe("The rule that gave the value, or why there is none"),
      }),
    ),
    compose: z.string().nullable().describe("The values as a fragment of a Compose file"),
    command: z.string().nullable().describe("For each container that runs now, a line that gives them to it"),
  })
  .meta({ id: "Suggestions" });
export type Suggestions = z.infer<typeof suggestionsSchema>;

const word = z.string().min(1).max(1200);
const instant = z.iso.datetime({
  offset: true,
  error: "must be a time with its zone; try 2026-01-31T09:00:00Z, and write + as %2B in a URL",
});

export const serviceQuerySchema = z.strictObject({
  engine: word.optional().describe("By default the default engine"),
  group: word.optional().describe("Left out or empty for a service that has none"),
  name: word,
});
export type ServiceQuery = { engine?: string; group?: string | null; name: string };

export const serviceSamplesQuerySchema = serviceQuerySchema.extend({
  from: instant.optional().describe("By default an hour before `to`"),
  to: instant.optional().describe("By default now"),
});
export type ServiceSamplesQuery = ServiceQuery & { from?: string; to?: string };

export const serviceLogQuerySchema = serviceQuerySchema.extend({
  from: instant.optional(),
  to: instant.optional(),
  q: word.optional().describe("Only lines that hold this text, in either case. Without `to`, of the last 10,000."),
  lines: countParam(1, 2000).default(300).describe("The last so many"),
});
export type ServiceLogQuery = ServiceSamplesQuery & { q?: string; lines?: number };
