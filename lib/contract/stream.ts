import { z } from "zod";
import { engineSchema } from "./engine";
import { executionEventSchema } from "./event";
import { executionSchema, executionSummarySchema } from "./execution";
import { sampleSchema, usageSchema } from "./sample";
import { sandboxSchema } from "./sandbox";
import { serviceKeySchema, serviceSchema } from "./service";

const FRAMING = "A server-sent event, whose name is `type` and whose data is `data` as JSON.";

function message<T extends string, S extends z.ZodType>(type: T, data: S) {
  return z.object({ type: z.literal(type), data });
}

const heartbeat = message("heartbeat", z.object({ at: z.string() }));

/** `GET /events`. Verdicts have an empty `evidence`, to keep the stream small; `GET /sandboxes` has it. */
export const liveMessageSchema = z
  .discriminatedUnion("type", [
    message(
      "snapshot",
      z.object({ engines: z.array(engineSchema), sandboxes: z.array(sandboxSchema), services: z.array(serviceSchema) }),
    ),
    message("engines", z.object({ items: z.array(engineSchema) })),
    message("sandbox", sandboxSchema),
    message("sandbox-removed", z.object({ id: z.string() })),
    message(
      "services",
      z.object({
        items: z.array(serviceSchema).describe("Those that are new or have changed"),
        removed: z.array(serviceKeySchema),
      }),
    ),
    message("samples", z.object({ items: z.array(z.object({ id: z.string(), sample: sampleSchema })) })),
    message(
      "execution",
      executionSummarySchema.pick({ id: true, kind: true, caller: true, state: true, outcome: true }),
    ),
    heartbeat,
  ])
  .meta({ id: "LiveMessage", description: `${FRAMING} Verdicts come without their evidence.` });
export type LiveMessage = z.infer<typeof liveMessageSchema>;

/** `GET /executions/ID/stream`: all that is stored, then what follows. It ends with the finished execution. */
export const executionMessageSchema = z
  .discriminatedUnion("type", [
    message("execution", executionSchema),
    message("events", z.object({ items: z.array(executionEventSchema) })),
    message("samples", z.object({ items: z.array(sampleSchema), usage: usageSchema })),
    heartbeat,
  ])
  .meta({ id: "ExecutionMessage", description: FRAMING });
export type ExecutionMessage = z.infer<typeof executionMessageSchema>;

export const HEARTBEAT_MS = 5000;
