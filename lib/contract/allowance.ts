import { z } from "zod";
import { limitNameSchema, mapLimitsWith } from "./limits";
import { profileSchema } from "./profile";
import { languageSchema } from "./request";

const ceiling = z.number().optional();

/** The policy, as it applies to one token. */
export const allowanceSchema = z
  .object({
    profiles: z.array(profileSchema).describe("Those that it may run code under"),
    images: z.array(z.string()).describe("Patterns for the images that it may name besides those of its profiles"),
    waive: z.array(limitNameSchema).describe("What it may name in `allowUnenforced`"),
    loosen: z
      .array(z.union([limitNameSchema, z.literal("timeout")]))
      .describe("What it may ask more of than a profile gives"),
    ceilings: z
      .object({ ...mapLimitsWith("ceiling", () => ceiling), timeoutMs: ceiling })
      .describe("The most that any request gets"),
    artifacts: z.object({ maxFiles: z.number(), maxBytes: z.number() }).describe("What comes back from one execution"),
    workspaces: z.object({
      maxFiles: z.number(),
      maxBytes: z.number(),
      maxBytesPerToken: z.number().describe("Of all its workspaces together"),
      idleMs: z.number().describe("How long an unused one is kept"),
    }),
    repls: z.object({
      maxPerToken: z.number(),
      idleMs: z.number().describe("How long one lasts without a step"),
      lifetimeMs: z.number(),
    }),
    rateLimit: z.object({ perSecond: z.number(), burst: z.number() }).describe("Of its requests"),
  })
  .meta({ id: "Allowance" });
export type Allowance = z.infer<typeof allowanceSchema>;

export const runtimeSchema = z
  .object({
    profile: z.string(),
    language: languageSchema,
    image: z.string().describe("The one that would run now, which may be the starter image"),
    version: z.string().nullable().describe("Of the language, if the engine has the image and the image says"),
  })
  .meta({ id: "Runtime" });
export type Runtime = z.infer<typeof runtimeSchema>;

/** What a model is told that it can use. */
export interface Offer extends Allowance {
  runtimes: Runtime[];
}
