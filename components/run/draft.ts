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
  parseSize,
  type ExecutionRequest,
  type LimitName,
  type Profile,
  type ResolvedRequest,
} from "@/lib/contract";
import { STARTERS } from "./examples";
import { LIMIT_FIELDS, readLimits, readNumber } from "./limit-fields";

const text = z.string().default("");

/** The Run form as it is typed. An empty field leaves the choice to the profile or the server. */
export const draftSchema = z.object({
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
  workspace: text,
  allowUnenforced: z.array(limitNameSchema).default([]),
});
export type Draft = z.infer<typeof draftSchema>;

/** A message for each field at fault, by its place in the request: "image", "limits.cpu". */
export type Problems = Record<string, string>;

function lines(typed: string): string[] {
  return typed.split(/\r?\n/).filter((line) => line.trim() !== "");
}

function readPairs(typed: string): Record<string, string> {
  const pairs = lines(typed).map((line) => line.split("="));
  return Object.fromEntries(pairs.map(([name = "", ...value]) => [name.trim(), value.join("=")]));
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
    wait: false,
  };
  const problems: Problems = {};
  for (const field of ["env", "labels"] as const) {
    if (lines(draft[field]).some((line) => !line.includes("="))) problems[field] = "each line must be NAME=value";
  }
  const checked = checkInput(executionRequestSchema, request);
  for (const { path, message } of "problems" in checked ? checked.problems : []) {
    const field = path.slice(0, path[0] === "limits" ? 2 : 1).join(".");
    problems[field] ??= message.replace(`${field}: `, "");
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
  const changed = LIMIT_NAMES.filter(
    (name) => JSON.stringify(request.limits[name]) !== JSON.stringify(profile?.limits[name]),
  );
  const withField = changed.filter((name) => name in LIMIT_FIELDS);
  const { timeoutMs } = request;
  return {
    language,
    code: request.code ?? commandLine(request.command ?? []),
    profile: profile?.name ?? "",
    engine: request.engine,
    image: request.image === profile?.images[language] ? "" : request.image,
    limits: Object.fromEntries(withField.map((name) => [name, limitText(name, request.limits[name])])),
    carried: Object.fromEntries(
      changed.filter((name) => !withField.includes(name)).map((name) => [name, request.limits[name]]),
    ),
    timeoutSeconds: timeoutMs === null || timeoutMs === profile?.timeoutMs ? "" : String(timeoutMs / 1000),
    stdin: request.stdin,
    stdinEncoding: request.stdinEncoding,
    env: "",
    labels: Object.entries(request.labels)
      .map((pair) => pair.join("="))
      .join("\n"),
    workspace: request.workspace ?? "",
    allowUnenforced: request.allowUnenforced,
  };
}
