import { z } from "zod";
import { languageSchema } from "./request";

export const replSchema = z
  .object({
    name: z.string(),
    caller: z.string().describe("The token that it belongs to"),
    language: languageSchema,
    engine: z.string(),
    image: z.string(),
    profile: z.string(),
    workspace: z.string().nullable(),
    sandboxId: z.string(),
    containerName: z.string().describe("History finds its steps by this"),
    steps: z.number(),
    busy: z.boolean().describe("A step is running or waiting"),
    startedAt: z.string(),
    expiresAt: z.string().describe("When it ends, unless a step comes first and its lifetime allows more"),
  })
  .meta({ id: "Repl" });
export type Repl = z.infer<typeof replSchema>;

export const replStepSchema = z
  .object({
    name: z.string(),
    step: z
      .number()
      .describe("Counts from 1 in each interpreter, so step 1 has no earlier variables. 0 until it runs."),
    stateKept: z.boolean().describe("The interpreter outlived this step, and the next one will have its variables"),
    lostBecause: z
      .string()
      .nullable()
      .describe("Why the state was not kept. On a step 1 that kept its own: why the interpreter before it was lost."),
  })
  .meta({ id: "ReplStep" });
export type ReplStep = z.infer<typeof replStepSchema>;

export const mimeBundleSchema = z
  .record(z.string(), z.unknown())
  .describe("One value in several forms, by MIME type, as in Jupyter. An image is base64.")
  .meta({ id: "MimeBundle" });
export type MimeBundle = z.infer<typeof mimeBundleSchema>;

/** Jupyter's type for a table: `{schema: {fields: [{name}]}, data: [row]}`. */
export const TABLE_TYPE = "application/vnd.dataresource+json";

export const stepErrorShape = { name: z.string(), value: z.string(), traceback: z.string() };
export type StepError = z.infer<z.ZodObject<typeof stepErrorShape>>;

/** What a reader must know of a finished step's variables, unless all went as usual. */
export function replNote(repl: ReplStep | null, exited: boolean): string | undefined {
  if (!repl) return undefined;
  const { step, stateKept, lostBecause } = repl;
  if (!stateKept) return step > 0 || lostBecause ? `Its variables are lost. ${lostBecause ?? ""}`.trim() : undefined;
  if (lostBecause) return `It ran in a new interpreter, without the earlier variables. ${lostBecause}`;
  return exited ? undefined : "Its variables are kept.";
}
