import { z } from "zod";
import {
  ATTENTION_KINDS,
  imageSchema,
  KIB,
  languageSchema,
  LIMIT_NAMES,
  LIMITS,
  mapLimitsWith,
  limitsInputSchema,
  MIB,
  nameSchema,
  REQUEST_CAPS,
  sizeInput,
} from "../contract";
import { LOOSENABLE } from "../policy/permissions";
import { durationInput } from "./duration";
import { egressSettings } from "./egress-settings";
import { secret } from "./secret";
import { trustedProxySchema } from "./trusted-proxy";

const text = z.string().min(1, "is empty");
const count = (min: number, max: number): z.ZodNumber =>
  z.int().min(min, `must be ${min} or more`).max(max, `must be ${max} or less`);
const size = (example: string, min: number, max: number): z.ZodType<number, string | number> =>
  sizeInput(example, min).refine((bytes) => bytes <= max, `is too large; the most is ${max / MIB}m`);
const timeout = durationInput("30s", { maxMs: REQUEST_CAPS.timeoutMs });
const age = durationInput("30d", { minMs: 1000, long: true });

/** A list of names, or the word "all". */
function someOf<T extends string>(names: readonly T[]): z.ZodType<T[], T[] | "all"> {
  const error = `must be "all", or a list of: ${names.join(", ")}`;
  return z
    .union([z.literal("all"), z.array(z.enum(names))], { error })
    .transform((given) => (given === "all" ? [...names] : given));
}

/** No name, image or label's name holds a space or a comma, or starts with a slash. Such a rule would never apply. */
const pattern = z
  .string()
  .trim()
  .min(1, "is empty")
  .overwrite((given) => given.replace(/\s*=\s*/, "="))
  .refine((given) => !/^\/|^[^=]*[\s,]/.test(given), {
    error: ({ input }) =>
      `${JSON.stringify(input)} can match nothing; write a name as web, a label as role=worker, and several as [web, db]`,
  });

const patterns = z
  .union([text, z.array(text).min(1, "is empty")], { error: 'must be a pattern or a list of them; try "web-*"' })
  .transform((given) => [given].flat())
  .pipe(z.array(pattern));

const match = z
  .strictObject({
    engine: patterns.optional(),
    name: patterns.optional(),
    image: patterns.optional(),
    label: patterns.optional().describe("`name` or `name=value`"),
  })
  .describe("Every field given must match, by any one of its patterns. {} matches every container.");

const engine = z.strictObject({
  name: z.string(),
  url: z.string().describe("unix://, tcp://, ssh://, npipe:// or context://NAME"),
  certPath: text.optional().describe("The folder of ca.pem, cert.pem and key.pem. Giving it turns TLS on."),
});

const profile = z.strictObject({
  extends: nameSchema.optional().describe("By default the built-in profile of the same name, or else strict"),
  description: z.string().optional(),
  image: imageSchema.optional().describe("For every language"),
  images: z.partialRecord(languageSchema, imageSchema).optional().describe("For one language"),
  runtime: nameSchema.nullable().optional().describe("Such as runsc; null for the engine's default"),
  limits: limitsInputSchema.optional().describe("As in a request; null lifts one"),
  required: someOf(LIMIT_NAMES).optional().describe("Code is refused unless these hold; the others only flag"),
  timeout: timeout.optional(),
  maxOutput: size("1m", KIB, 64 * MIB).optional(),
  tokens: z.array(nameSchema).optional().describe("Only admins and these tokens may use it"),
});
export type ProfileSetting = z.infer<typeof profile>;

const ceilings = mapLimitsWith("ceiling", (name) => (LIMITS[name].input as z.ZodType<number>).optional());

const permission = z.strictObject({
  waive: someOf(LIMIT_NAMES).optional().describe("What it may name in allowUnenforced"),
  loosen: someOf(LOOSENABLE).optional().describe("What it may ask more of than the profile gives"),
});

const expectation = z
  .strictObject({ match, profile: nameSchema.optional(), limits: limitsInputSchema.optional() })
  .refine((rule) => rule.profile ?? rule.limits, "needs a profile or limits; `limits: {}` expects nothing");

export const configSchema = z
  .strictObject({
    engines: z.array(engine).optional().describe("The first is the default. --engine replaces the list."),
    profiles: z.record(nameSchema, profile).optional().describe("Named sets of limits"),
    ceilings: z
      .strictObject({
        ...ceilings,
        timeout: timeout.optional(),
      })
      .optional()
      .describe("The most that any request gets, even an admin's"),
    allowedImages: z.array(pattern).optional().describe("What a request may name besides its profile's own images"),
    permissions: z
      .strictObject({
        admin: permission.optional(),
        run: permission.optional(),
        tokens: z.record(nameSchema, permission).optional(),
      })
      .optional()
      .describe("Who may waive or loosen which limits, by scope or by a token's name"),
    concurrency: count(1, 1000).optional().describe("Executions that run at once on each engine"),
    queueLength: count(0, 100_000).optional().describe("Executions that may wait on each engine"),
    pool: z
      .strictObject({
        size: count(0, 100).optional(),
        idle: durationInput("5m", { minMs: 1000, maxMs: REQUEST_CAPS.timeoutMs }).optional(),
      })
      .optional()
      .describe("Warm sandboxes on each engine, and how long an unused one is kept"),
    artifacts: z
      .strictObject({ maxFiles: count(0, 4096).optional(), maxSize: size("16m", 0, 256 * MIB).optional() })
      .optional()
      .describe("The files that come back from one execution"),
    workspaces: z
      .strictObject({
        maxFiles: count(1, 100_000).optional(),
        maxSize: size("256m", KIB, 2047 * MIB).optional(),
        maxSizePerToken: sizeInput("1g", KIB).optional().describe("Of all its workspaces together"),
        idle: age.optional(),
      })
      .optional()
      .describe("The size of each workspace, and how long an unused one is kept"),
    repls: z
      .strictObject({
        maxPerToken: count(0, 1000).optional(),
        idle: durationInput("15min", { minMs: 1000, maxMs: REQUEST_CAPS.timeoutMs }).optional(),
        lifetime: durationInput("8h", { minMs: 1000, maxMs: 7 * REQUEST_CAPS.timeoutMs }).optional(),
      })
      .optional()
      .describe("How many REPLs each token may have, and how long each lasts without a step, and in all"),
    egress: egressSettings.optional(),
    rateLimit: z
      .strictObject({ perSecond: count(1, 1_000_000).optional(), burst: count(1, 10_000_000).optional() })
      .optional()
      .describe("Each token's requests. By default a burst is ten seconds' worth."),
    expectations: z
      .array(expectation)
      .optional()
      .describe("What observed containers should have; the first match wins"),
    keepOutput: z
      .array(z.strictObject({ match, maxSize: size("1m", 0, 64 * MIB).optional() }))
      .optional()
      .describe("The observed containers whose output is stored; the first match wins"),
    keepArguments: z
      .array(z.strictObject({ match }))
      .optional()
      .describe("The observed containers whose arguments are stored, secrets and all"),
    keepLabels: patterns.optional().describe("The names of more labels whose values are stored of observed containers"),
    retention: z
      .strictObject({
        maxAge: age.optional(),
        flaggedMaxAge: age.optional(),
        samplesMaxAge: age.optional().describe("For containers that are still running"),
        maxSize: sizeInput("2g", 8 * MIB).optional(),
      })
      .optional()
      .describe("How much history is kept"),
    alerts: z
      .strictObject({
        engineDownAfter: durationInput("60s", { minMs: 0 }).optional(),
        resolveAfter: durationInput("30s", { minMs: 0 }).optional(),
        attention: someOf(ATTENTION_KINDS).optional().describe("The kinds of attention that are alerts"),
        attentionAfter: durationInput("30s", { minMs: 0 }).optional().describe("How long attention must last to fire"),
      })
      .optional()
      .describe("How long an engine must be unreachable to fire, and a cause absent to resolve"),
    trustedProxy: trustedProxySchema.optional(),
    webhooks: z
      .array(
        z.strictObject({ name: nameSchema, url: secret, secret: secret.optional().describe("Signs each message") }),
      )
      .optional()
      .describe("Where alerts go"),
  })
  .meta({ title: "limitproof configuration" });
export type Settings = z.infer<typeof configSchema>;
