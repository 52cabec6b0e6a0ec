import { z } from "zod";
import { executionEventSchema } from "./event";
import { executionSchema } from "./execution";
import { historyFilterSchema } from "./history";
import { sampleSchema } from "./sample";

export const exportQuerySchema = historyFilterSchema.extend({
  format: z.enum(["html", "jsonl", "csv"]).default("jsonl"),
});

/** One line of a JSON Lines export. */
export const exportedExecutionSchema = executionSchema.extend({
  events: z.array(executionEventSchema),
  samples: z.array(sampleSchema).describe("Thinned for a long run, keeping its peaks and gaps"),
  exportedBy: z.string().describe("The version of limitproof that wrote the export"),
});
export type ExportedExecution = z.infer<typeof exportedExecutionSchema>;
