import {
  formatBytes,
  formatDuration,
  formatLimit,
  formatList,
  languageSchema,
  limitsWith,
  plural,
  type Allowance,
  type LimitWith,
  type Profile,
} from "../contract";

/** The limits that the tool lets a model set. */
const TUNABLE = limitsWith("forModels");
export type Tunable = LimitWith<"forModels"> | "timeout";

export const fieldOf = (limit: Tunable): string => (limit === "timeout" ? "timeoutMs" : `limits.${limit}`);

export function ceilingOf({ ceilings }: Allowance, limit: Tunable): { value: number; text: string } | null {
  const value = ceilings[limit === "timeout" ? "timeoutMs" : limit];
  if (value === undefined) return null;
  return { value, text: limit === "timeout" ? String(value) : formatLimit(limit, value) };
}

function profileLine({ name, description, limits, timeoutMs, maxOutputBytes, images }: Profile): string {
  const facts = [
    ...TUNABLE.filter((limit) => limits[limit] !== null).map(
      (limit) => `${limit} ${formatLimit(limit, limits[limit])}`,
    ),
    limits.network ? "no network" : "network on",
    `time ${formatDuration(timeoutMs)}`,
    `output ${formatBytes(maxOutputBytes)}`,
    `images ${[...new Set(Object.values(images))].join(", ")}`,
  ];
  return `- ${name}: ${description} (${facts.join("; ")})`;
}

function raising(allowance: Allowance): string {
  const fields = [...TUNABLE, "timeout" as const]
    .filter((limit) => allowance.loosen.includes(limit))
    .map((limit) => {
      const ceiling = ceilingOf(allowance, limit);
      return fieldOf(limit) + (ceiling ? ` (up to ${ceiling.text})` : "");
    });
  return fields.length > 0
    ? `You may raise ${formatList(fields)}, and lower any limit.`
    : "You may lower a profile's limits, but not raise them.";
}

/** The tool's description: the languages, and the limits in force for this token. */
export function describeRun(allowance: Allowance): string {
  const { profiles, artifacts, workspaces } = allowance;
  return [
    `Runs code (${languageSchema.options.join(", ")}) in a fresh sandbox, and returns its output and files.`,
    "Only what it prints is returned, so print the result. With no network, nothing can be installed or fetched.",
    `The working folder is /tmp. New or changed files in it come back, up to ${plural(artifacts.maxFiles, "file")} and ` +
      `${formatBytes(artifacts.maxBytes)}: save a plot as PNG to see it, and use read_artifact for text.`,
    `Calls that name the same workspace share files, up to ${formatBytes(workspaces.maxBytes)}. One that is unused for ` +
      `${formatDuration(workspaces.idleMs)} expires, and a result says when it is new or has expired. Variables never persist.`,
    "Profiles:",
    ...profiles.map(profileLine),
    raising(allowance),
  ].join("\n");
}
