import {
  formatBytes,
  formatDuration,
  formatLimit,
  formatList,
  limitsWith,
  plural,
  type Allowance,
  type LimitWith,
  type Offer,
  type Profile,
} from "../../contract";
import { networkForModels } from "../../present/egress";

/** The limits that the tool lets a model set. */
const TUNABLE = limitsWith("forModels");
export type Tunable = LimitWith<"forModels"> | "timeout";

export const fieldOf = (limit: Tunable): string => (limit === "timeout" ? "timeoutMs" : `limits.${limit}`);

export function ceilingOf({ ceilings }: Allowance, limit: Tunable): { value: number; text: string } | null {
  const value = ceilings[limit === "timeout" ? "timeoutMs" : limit];
  if (value === undefined) return null;
  return { value, text: limit === "timeout" ? String(value) : formatLimit(limit, value) };
}

/** Its limits, and the languages that run under it. */
export function profileLine(
  { name, description, limits, timeoutMs, maxOutputBytes }: Profile,
  { runtimes }: Offer,
): string {
  const languages = runtimes
    .filter(({ profile }) => profile === name)
    .map(({ language, version, image }) =>
      version ? `${language} ${version}` : language === "shell" ? language : `${language} of ${image}`,
    );
  const facts = [
    languages.join(", "),
    ...TUNABLE.filter((limit) => limits[limit] !== null).map(
      (limit) => `${limit} ${formatLimit(limit, limits[limit])}`,
    ),
    networkForModels(limits.network),
    `time ${formatDuration(timeoutMs)}`,
    `output ${formatBytes(maxOutputBytes)}`,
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
export function describeRun(offer: Offer): string {
  const { profiles, artifacts, workspaces, repls, runtimes } = offer;
  const languages = [...new Set(runtimes.map(({ language }) => language))];
  const offline = profiles.every(({ limits }) => limits.network?.mode === "none");
  return [
    `Runs code (${languages.join(", ")}) in a sandbox, and returns its output and files.` +
      (offline ? " There is no network, so nothing can be installed or fetched." : ""),
    "Without repl, each call is a fresh program: print the result. Calls that name the same repl share variables, as " +
      "notebook cells do, and return the last expression's value, figures and tables. A REPL keeps its first call's " +
      `language, workspace and limits, usually survives a timeout, and ends after ${formatDuration(repls.idleMs)} unused.`,
    `The working folder is /tmp. New or changed files in it come back, up to ${plural(artifacts.maxFiles, "file")} and ` +
      `${formatBytes(artifacts.maxBytes)}: save a plot as PNG to see it, and use read_artifact for text.`,
    `Calls that name the same workspace share that folder, up to ${formatBytes(workspaces.maxBytes)}, until it is unused for ` +
      `${formatDuration(workspaces.idleMs)}. The file tools work on workspaces. A result says when files or variables were lost.`,
    "Profiles:",
    ...profiles.map((profile) => profileLine(profile, offer)),
    raising(offer),
  ].join("\n");
}
