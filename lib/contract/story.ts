import { z } from "zod";
import { engineSchema } from "./engine";
import { executionEventSchema } from "./event";
import { executionSchema } from "./execution";
import { sampleSchema } from "./sample";

export const traceSchema = z
  .object({ execution: executionSchema, samples: z.array(sampleSchema), events: z.array(executionEventSchema) })
  .meta({ id: "Trace" });
/** An execution with all that was seen of it. */
export type Trace = z.infer<typeof traceSchema>;

export const storySchema = z
  .object({
    recordedAt: z.string(),
    before: z.object({
      engine: engineSchema.describe("With no cpu controller, and the fix that was then applied"),
      refused: traceSchema.describe("Eight loops under `strict`"),
      runaway: traceSchema.describe("The same, with the CPU limit waived"),
    }),
    after: z.object({
      engine: engineSchema,
      limited: traceSchema.describe("The request that was refused, sent again"),
    }),
  })
  .meta({ id: "RecordedStory" });
/** One real host before and after its fix, as a server answered then. It is never part of history. */
export type Story = z.infer<typeof storySchema>;
