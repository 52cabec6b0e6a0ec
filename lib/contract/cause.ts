import { z } from "zod";

export const causeSchema = z.object({ code: z.string(), message: z.string() }).meta({ id: "Cause" });
export type Cause = z.infer<typeof causeSchema>;

export const fixSchema = z
  .object({
    summary: z.string(),
    commands: z.array(z.string()).describe("Shell commands to run in order, as printed. limitproof never runs them."),
    warning: z.string().nullable().describe("What the commands will stop or restart"),
  })
  .meta({ id: "Fix" });
export type Fix = z.infer<typeof fixSchema>;

export function fix(summary: string, commands: string[] = [], warning: string | null = null): Fix {
  return { summary, commands, warning };
}
