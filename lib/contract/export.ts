import { z } from "zod";
import { executionEventSchema } from "./event";
import { executionSchema } from "./execution";
import { historyFilterSchema } from "./history";
import { sampleSchema } from "./sample";

export const exportQuerySchema = historyFilterSchema.extend({
  format: z.enum(["html", "jsonl", "csv"]).default("jsonl"),
});

const signatureSchema = z.object({
  key: z.string().describe("The server's Ed25519 public key, in base64url"),
  exportId: z.string(),
  index: z.int().min(0).describe("The line's place in its export, from 0"),
  last: z.boolean(),
  value: z.string().describe("In base64url. It signs the line without this field, as JSON with sorted keys."),
});
export type Signature = z.infer<typeof signatureSchema>;

/** One line of a JSON Lines export. */
export const exportedExecutionSchema = executionSchema.extend({
  events: z.array(executionEventSchema),
  samples: z.array(sampleSchema).describe("Thinned for a long run, keeping its peaks and gaps"),
  exportedBy: z.string().describe("The version of limitproof that wrote the export"),
  signature: signatureSchema.optional(),
});
export type ExportedExecution = z.infer<typeof exportedExecutionSchema>;
