import { z } from "zod";
import { limitNameSchema, limitsInputSchema, limitsSchema, type Limits } from "./limits";
import { KIB, MIB } from "./size";

export const REQUEST_CAPS = {
  bodyBytes: 16 * MIB,
  nesting: 16,
  values: 10_000,
  codeBytes: MIB,
  commandBytes: 256 * KIB,
  argumentBytes: 64 * KIB,
  envBytes: 64 * KIB,
  pathBytes: 1000,
  fileNameBytes: 255,
  labels: 32,
  files: 100,
  timeoutMs: 24 * 60 * 60 * 1000,
} as const;

export const languageSchema = z.enum(["python", "node", "shell"]);
export type Language = z.infer<typeof languageSchema>;

const encodingSchema = z.enum(["utf8", "base64"]);
const text = z.string().regex(/^[^\0]*$/, "holds a NUL character; send text, decoded from its file's encoding");

/** The kernel's own caps count bytes, and one character can take four. */
const bytesOf = (...texts: string[]): number =>
  texts.reduce((sum, part) => sum + new TextEncoder().encode(part).length, 0);
const textUpTo = (bytes: number, problem: string): z.ZodString =>
  text.max(bytes, { error: problem, abort: true }).refine((given) => bytesOf(given) <= bytes, problem);

export const nameSchema = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "must be 1 to 64 letters, digits, dots, dashes or underscores");

export const imageSchema = z
  .string()
  .max(255)
  .regex(/^[A-Za-z0-9](?!.*(\.\.|\/\.|\/\/))[\w.:/@-]*$/, 'is not an image name; try "python:3.12-alpine"');

export const filePathSchema = textUpTo(REQUEST_CAPS.pathBytes, `is over ${REQUEST_CAPS.pathBytes} bytes; shorten it`)
  .refine(
    (path) => path.split("/").every((name) => bytesOf(name) <= REQUEST_CAPS.fileNameBytes),
    `has a name of over ${REQUEST_CAPS.fileNameBytes} bytes, which Linux cannot store; shorten it`,
  )
  .refine(
    (path) => !/[\r\n]/.test(path) && path.split("/").every((part) => part !== "" && part !== "." && part !== ".."),
    'must be a relative path that stays in the working folder; try "data/input.csv"',
  );

function isBase64(content: string): boolean {
  const packed = content.replace(/\s+/g, "");
  return /^[A-Za-z0-9+/_-]*={0,2}$/.test(packed) && packed.replace(/=+$/, "").length % 4 !== 1;
}
const NOT_BASE64 = 'is not base64; encode it, or set the encoding to "utf8"';

const fileInputSchema = z
  .strictObject({ path: filePathSchema, content: z.string(), encoding: encodingSchema.default("utf8") })
  .refine((file) => file.encoding === "utf8" || isBase64(file.content), { path: ["content"], error: NOT_BASE64 });

const envSchema = z
  .record(z.string().regex(/^[A-Za-z_]\w*$/, "is not a variable name; use letters, digits and underscores"), text)
  .refine(
    (env) => bytesOf(...Object.entries(env).flat()) <= REQUEST_CAPS.envBytes,
    "is over 64 KiB; send large values as files or stdin",
  );

const labelsSchema = z
  .record(z.string().regex(/^[\w./-]{1,128}$/, "is not a label name; use letters, digits and . _ - /"), text.max(1024))
  .refine((labels) => Object.keys(labels).length <= REQUEST_CAPS.labels, `has over ${REQUEST_CAPS.labels} labels`);

export const executionRequestSchema = z
  .strictObject({
    language: languageSchema.default("python"),
    code: textUpTo(REQUEST_CAPS.codeBytes, "is over 1 MiB; send data as files or stdin").optional(),
    command: z
      .union([text.min(1), z.array(text).min(1).max(256)], {
        error: 'must be a shell line or a list of arguments; try ["python", "job.py"]',
      })
      .refine(
        (command) => [command].flat().every((word) => bytesOf(word) <= REQUEST_CAPS.argumentBytes),
        "has a line or an argument of over 64 KiB; send the text as code, files or stdin",
      )
      .refine(
        (command) => bytesOf(...[command].flat()) <= REQUEST_CAPS.commandBytes,
        "is over 256 KiB in all; send the text as code, files or stdin",
      )
      .optional()
      .describe("Instead of code: a list of arguments, or a line for sh"),
    stdin: z.string().default(""),
    stdinEncoding: encodingSchema.default("utf8"),
    env: envSchema.default({}),
    files: z.array(fileInputSchema).max(REQUEST_CAPS.files, `has over ${REQUEST_CAPS.files} files`).default([]),
    workspace: nameSchema.optional().describe("Carries files from one execution to the next"),
    repl: nameSchema.optional().describe("Runs the code as the next step of this REPL, which its first step makes"),
    image: imageSchema.optional(),
    engine: z.string().max(255).optional(),
    profile: nameSchema.default("strict"),
    limits: limitsInputSchema.default({}),
    timeoutMs: z.int().min(1, "must be 1 or more").max(REQUEST_CAPS.timeoutMs, "is over 24 hours").optional(),
    allowUnenforced: z.array(limitNameSchema).max(64).default([]),
    labels: labelsSchema.default({}),
    wait: z.boolean().default(true),
  })
  .superRefine((request, context) => {
    const problem = (field: string, message: string): void =>
      context.addIssue({ code: "custom", path: [field], message });
    if (request.code === undefined && request.command === undefined) problem("code", "is required; or send command");
    if (request.code !== undefined && request.command !== undefined)
      problem("command", "send code or command, not both");
    if (request.repl !== undefined && request.command !== undefined)
      problem("command", 'a REPL takes code; send the line as code, with the language "shell"');
    if (request.stdinEncoding === "base64" && !isBase64(request.stdin)) problem("stdin", NOT_BASE64);
  })
  .meta({ id: "ExecutionRequest" });
export type ExecutionRequest = z.input<typeof executionRequestSchema>;
export type ParsedRequest = z.output<typeof executionRequestSchema>;

export const fileInfoSchema = z
  .object({ path: z.string(), sizeBytes: z.number(), sha256: z.string() })
  .meta({ id: "FileInfo" });
export type FileInfo = z.infer<typeof fileInfoSchema>;

/** What was run. For an observed container, what its record says; fields that it cannot have are null or empty. */
export const resolvedRequestSchema = z.object({
  language: languageSchema.nullable(),
  code: z.string().nullable(),
  command: z.array(z.string()).nullable(),
  stdin: z.string(),
  stdinEncoding: encodingSchema,
  env: z.array(z.string()).describe("Names only. Values are never stored."),
  files: z.array(fileInfoSchema),
  workspace: z.string().nullable(),
  image: z.string(),
  engine: z.string(),
  profile: z.string().nullable(),
  runtime: z.string().nullable(),
  limits: limitsSchema,
  room: z
    .object({ memory: z.number(), tmpfs: z.number() })
    .optional()
    .describe("The bytes of `limits` that were added for its workspace"),
  required: z.array(limitNameSchema),
  timeoutMs: z.number().nullable(),
  maxOutputBytes: z.number().nullable(),
  allowUnenforced: z.array(limitNameSchema),
  labels: z.record(z.string(), z.string()),
});
export type ResolvedRequest = z.infer<typeof resolvedRequestSchema>;

/** The limits as its request and profile gave them, which is what to ask for to run it again. */
export function limitsWithoutRoom({ limits, room }: Pick<ResolvedRequest, "limits" | "room">): Limits {
  const less = (name: "memory" | "tmpfs"): number | null => limits[name] && limits[name] - (room?.[name] ?? 0);
  return { ...limits, memory: less("memory"), tmpfs: less("tmpfs") };
}
