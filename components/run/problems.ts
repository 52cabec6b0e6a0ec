import { LIMITS, type Execution } from "@/lib/contract";
import { LIMIT_FIELDS } from "./limit-fields";

/** A message for each field at fault, by its place in the request: "image", "limits.cpu". */
export type Problems = Record<string, string>;

/** Each field's label, by its place in the request. */
export const FIELD_LABELS = {
  language: "Language",
  limits: "Limits",
  repl: "REPL",
  code: "Code",
  profile: "Profile",
  engine: "Engine",
  image: "Image",
  timeoutMs: "Time (seconds)",
  stdin: "Standard input",
  env: "Variables",
  labels: "Labels",
  files: "Files",
  workspace: "Workspace",
  allowUnenforced: "Waivers",
} as const;

const LABELS = new Map<string, string>([
  ...Object.entries(FIELD_LABELS),
  ...Object.entries({
    ...Object.fromEntries(Object.entries(LIMITS).map(([name, { title }]) => [name, title])),
    ...LIMIT_FIELDS,
  }).map(([name, label]): [string, string] => [`limits.${name}`, label]),
]);

export function labelOf(field: string): string {
  return LABELS.get(field) ?? field;
}

/** A message of the API's, "FIELD: what is wrong", in the form's words and units. Empty if it names no field. */
export function problemIn(message: string): Problems {
  const [, field = "", part = "", said = ""] = /^(limits\.\w+|\w+)(?:\.(.*?))?: (.*)$/s.exec(message) ?? [];
  if (!LABELS.has(field)) return {};
  const text = said
    .replace(/^REPL \S+ was started with .*/s, "cannot change while the REPL lives; put it back, or end the REPL")
    .replace(/limits\.\w+/g, labelOf)
    .replace(/^Too big: expected number to be <=(\d+)/, "must be $1 or less")
    .replace(/^Too big: expected string to have <=(\d+) characters/, "is over $1 characters")
    .replace(/(?<=at most |ceiling is )\d+/, (ms) => (field === "timeoutMs" ? `${Number(ms) / 1000} seconds` : ms));
  const named = (field === "env" || field === "labels") && part;
  return { [field]: named ? `“${part}” ${text}` : text };
}

/** A value that the engine itself turned down, on a host that is not at fault, is a mistake in its field. */
export function problemsOfRefusal({ outcome, verdicts }: Execution): Problems {
  const refused = verdicts.filter(({ limit, cause }) => limit in LIMIT_FIELDS && cause?.code === "engine-refused");
  if (outcome !== "refused") return {};
  return Object.fromEntries(refused.map(({ limit, cause }) => [`limits.${limit}`, cause?.message ?? ""]));
}
