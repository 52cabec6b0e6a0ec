import { z } from "zod";
import {
  checkInput,
  commandLine,
  executionRequestSchema,
  formatBytes,
  languageSchema,
  LIMIT_NAMES,
  limitNameSchema,
  LIMITS,
  limitsWithoutRoom,
  parseSize,
  type ExecutionRequest,
  type LimitName,
  type Profile,
  type ResolvedRequest,
} from "@/lib/contract";
import type { Attachment } from "./attachments";
import { EXAMPLES, STARTERS } from "./examples";
import { LIMIT_FIELDS, readLimits, readNumber } from "./limit-fields";
import { problemIn, type Problems } from "./problems";

const text = z.string().default("");

/** The Run form as it is typed. An empty field leaves the choice to the profile or the server. */
export const draftSchema = z.object({
  mode: z.enum(["program", "repl"]).default("program"),
  language: languageSchema.default("python"),
  code: z.string().default(STARTERS.python),
  profile: text,
  engine: text,
  image: text,
  limits: z.record(z.string(), z.string()).default({}),
  /** Limits of an earlier run that have no field. */
  carried: z.partialRecord(limitNameSchema, z.unknown()).default({}),
  timeoutSeconds: text,
  stdin: text,
  stdinEncoding: z.enum(["utf8", "base64"]).default("utf8"),
  env: text,
  labels: text,
  files: z.array(z.custom<Attachment>()).default([]),
  /** The names of variables and files that it once had, and whose contents were not kept. */
  lacking: z.object({ env: z.array(z.string()), files: z.array(z.string()) }).default({ env: [], files: [] }),
  workspace: text,
  allowUnenforced: z.array(limitNameSchema).default([]),
});
export type Draft = z.infer<typeof draftSchema>;

export const BLANK_DRAFT = draftSchema.parse({});

/** Each token has one REPL that the form sends its steps to. */
export const REPL_NAME = "dashboard";

/** Whether nobody's work would be lost with this code. */
export function isUntyped(code: string): boolean {
  return ["", ...Object.values(STARTERS), ...Object.values(EXAMPLES).map((example) => example.code)].includes(code);
}

function lines(typed: string): string[] {
  return typed.split(/\r?\n/).filter((line) => line.trim() !== "");
}

function readPairs(typed: string): Record<string, string> {
  const pairs = lines(typed).map((line) => line.split("="));
  return Object.fromEntries(pairs.map(([name = "", ...value]) => [name.trim(), value.join("=")]));
}

/** A line with no "=" may be a secret that was pasted by itself, so it names nothing. */
export function namesIn(typed: string): string[] {
  return lines(typed).flatMap((line) => /^\s*(\w+)\s*=/.exec(line)?.[1] ?? []);
}

/** Leaves out of `lacking` what has been given again. */
export function withLacking(draft: Draft): Draft {
  const env = draft.lacking.env.filter((name) => !namesIn(draft.env).includes(name));
  const files = draft.lacking.files.filter((name) => !draft.files.some(({ path }) => path === name));
  return { ...draft, lacking: { env, files } };
}

export function toRequest(draft: Draft): { request: ExecutionRequest } | { problems: Problems } {
  const { language, code, stdin, stdinEncoding, allowUnenforced } = draft;
  const chosen = (typed: string): string | undefined => typed.trim() || undefined;
  const seconds = chosen(draft.timeoutSeconds) && readNumber(draft.timeoutSeconds.trim());
  const request = {
    ...{ language, code, stdin, stdinEncoding, allowUnenforced },
    profile: chosen(draft.profile),
    engine: chosen(draft.engine),
    image: chosen(draft.image),
    workspace: chosen(draft.workspace),
    limits: { ...draft.carried, ...readLimits(draft.limits) },
    timeoutMs: typeof seconds === "number" ? Math.round(seconds * 1000) : seconds,
    env: readPairs(draft.env),
    labels: readPairs(draft.labels),
    files: draft.files.map(({ path, base64 }) => ({ path, content: base64, encoding: "base64" })),
    repl: draft.mode === "repl" ? REPL_NAME : undefined,
    wait: false,
  };
  const problems: Problems = {};
  for (const field of ["env", "labels"] as const) {
    if (lines(draft[field]).some((line) => !line.includes("="))) problems[field] = "each line must be NAME=value";
  }
  if (typeof seconds === "number" && seconds < 0.001) problems.timeoutMs = "must be 0.001 seconds or more";
  const backwards = [...(draft.limits.cpuset ?? "").matchAll(/(\d+)-(\d+)/g)].find(([, a, b]) => Number(a) > Number(b));
  if (backwards) problems["limits.cpuset"] = `${backwards[0]} runs backwards; try ${backwards[2]}-${backwards[1]}`;
  const checked = checkInput(executionRequestSchema, request);
  for (const { message } of "problems" in checked ? checked.problems : []) {
    const [field = "request", text = message] = Object.entries(problemIn(message))[0] ?? [];
    problems[field] ??= text;
  }
  return "value" in checked && Object.keys(problems).length === 0 ? { request: checked.value } : { problems };
}

function limitText(name: LimitName, value: unknown): string {
  if (typeof value !== "number") return typeof value === "string" ? value : "none";
  const exact = LIMITS[name].unit === "bytes" && parseSize(formatBytes(value)) === value;
  return exact ? formatBytes(value) : String(value);
}

/** An earlier request as a draft. Only what differs from its profile is filled in. */
export function draftFrom(request: ResolvedRequest, profiles: readonly Profile[]): Draft {
  const profile = profiles.find(({ name }) => name === request.profile);
  const language = request.code === null ? "shell" : (request.language ?? "shell");
  const limits = limitsWithoutRoom(request);
  const changed = LIMIT_NAMES.filter((name) => JSON.stringify(limits[name]) !== JSON.stringify(profile?.limits[name]));
  const withField = changed.filter((name) => name in LIMIT_FIELDS);
  const { timeoutMs } = request;
  // A workspace has its own files ready.
  const sentFiles = request.workspace === null ? request.files : [];
  return {
    mode: "program",
    language,
    code: request.code ?? commandLine(request.command ?? []),
    profile: profile?.name ?? "",
    engine: request.engine,
    image: request.image === profile?.images[language] ? "" : request.image,
    limits: Object.fromEntries(withField.map((name) => [name, limitText(name, limits[name])])),
    carried: Object.fromEntries(
      changed.filter((name) => !withField.includes(name)).map((name) => [name, limits[name]]),
    ),
    timeoutSeconds: timeoutMs === null || timeoutMs === profile?.timeoutMs ? "" : String(timeoutMs / 1000),
    stdin: request.stdin,
    stdinEncoding: request.stdinEncoding,
    env: "",
    files: [],
    lacking: { env: request.env, files: sentFiles.map(({ path }) => path) },
    labels: Object.entries(request.labels)
      .map((pair) => pair.join("="))
      .join("\n"),
    workspace: request.workspace ?? "",
    allowUnenforced: request.allowUnenforced,
  };
}
