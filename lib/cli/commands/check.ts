import { Command, InvalidArgumentError, Option } from "commander";
import { parseDuration } from "../../config/duration";
import { LIMIT_NAMES, LimitproofError, messageOf, type ErrorBody, type LimitName } from "../../contract";
import { reveal } from "../../reports/reveal";
import { collect, dataOption } from "../options";
import { printLines } from "../terminal/lines";
import { printJson } from "../terminal/print-json";

interface CheckFlags {
  label?: string[];
  name?: string[];
  require?: LimitName[];
  for: number;
  engine?: string[];
  config?: string;
  data: string;
  json?: boolean;
}

const COULD_NOT_LOOK = 2;
const LONGEST_MS = 24 * 3_600_000;
const EXIT_CODES = `
Exit codes:
  0  all is well
  1  something is flagged, could not be verified, lacks a required limit or needs attention
  2  nothing matches, or it could not look`;

function duration(text: string): number {
  const ms = parseDuration(text);
  if (ms === null || ms > LONGEST_MS)
    throw new InvalidArgumentError("Use a time of up to a day with its unit, such as 60s.");
  return ms;
}

function limitNames(text: string, earlier: LimitName[] = []): LimitName[] {
  const plain = (name: string): string => name.trim().replaceAll("-", "").toLowerCase();
  const named = text.split(",").map((word) => {
    const name = LIMIT_NAMES.find((each) => plain(each) === plain(word));
    if (name) return name;
    throw new InvalidArgumentError(`Use some of these, with commas between them: ${LIMIT_NAMES.join(", ")}.`);
  });
  return [...earlier, ...named];
}

/** A variable that a CI job forgot to set must not widen the check to every container, or narrow it to none unseen. */
function pattern(text: string, earlier?: string[]): string[] {
  if (text.trim() === "") throw new InvalidArgumentError("It is empty. Is a variable not set?");
  return collect(text.trim().replace(/\s*=\s*/, "="), earlier);
}

export function checkCommand(): Command {
  return new Command("check")
    .description("judge the limits and the health of containers, as the gate for a deploy; needs no server")
    .option("--label <NAME[=VALUE]>", "only containers with this label; may be repeated, and all must match", pattern)
    .option("--name <PATTERN>", 'only containers with such a name, as "shop-*"; may be repeated', pattern)
    .option("--require <LIMITS>", "limits that each must have, such as memory,cpu", limitNames)
    .addOption(
      new Option("--for <TIME>", "how long to watch; throttling takes 60s to show")
        .argParser(duration)
        .default(3000, "3s"),
    )
    .option("--engine <NAME=URL>", "look at this engine instead of discovering them; may be repeated", collect)
    .addOption(
      new Option(
        "--config <FILE>",
        "the policy file, for its engines and expectations; by default the data folder's",
      ).env("LIMITPROOF_CONFIG"),
    )
    .addOption(dataOption())
    .option("--json", "print the report as JSON")
    .addHelpText("after", EXIT_CODES)
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : COULD_NOT_LOOK))
    .action(check);
}

async function check(flags: CheckFlags): Promise<void> {
  const [{ withScratchApp }, { findConfig }, { look }, { reportOn, reportLines }] = await Promise.all([
    import("../doctor/scratch-app"),
    import("../../config/load-config"),
    import("../check/look"),
    import("../check/report"),
  ]);
  const options = {
    labels: flags.label ?? [],
    names: flags.name ?? [],
    required: flags.require ?? [],
    forMs: flags.for,
  };
  try {
    const where = { engines: flags.engine ?? [], config: findConfig(flags.config, flags.data) };
    const report = reportOn(await withScratchApp(where, (app) => look(app, options)));
    if (flags.json) printJson(report);
    else printLines(reportLines(report));
    process.exitCode = report.exitCode;
  } catch (error) {
    const [code, message] = [error instanceof LimitproofError ? error.code : "engine-error", messageOf(error)] as const;
    if (flags.json) printJson({ error: { code, message } } satisfies ErrorBody);
    console.error(`limitproof: ${reveal(message)}`);
    process.exitCode = COULD_NOT_LOOK;
  }
}
