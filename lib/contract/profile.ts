import { z } from "zod";
import { limitNameSchema, limitsSchema } from "./limits";
import { languageSchema } from "./request";

export const profileSchema = z
  .object({
    name: z.string(),
    description: z.string(),
    images: z.record(languageSchema, z.string()).describe("The image for each language when a request names none"),
    runtime: z.string().nullable(),
    limits: limitsSchema,
    required: z.array(limitNameSchema).describe("Code is refused unless these hold; the others only flag"),
    timeoutMs: z.number(),
    maxOutputBytes: z.number(),
  })
  .meta({ id: "Profile" });
export type Profile = z.infer<typeof profileSchema>;

/** Built from the host's own programs, and run in place of a profile's image that the engine lacks. */
export const STARTER_IMAGE = "limitproof/starter";
