import { InvalidArgumentError, Option, type Command } from "commander";
import { parseDuration } from "../../config/duration";
import {
  assuranceSchema,
  historyFilterSchema,
  kindSchema,
  outcomeSchema,
  searchInSchema,
  stateSchema,
  verdictStatusSchema,
  type HistoryFilter,
} from "../../contract";
import { collect } from "../options";

export interface FilterFlags extends Omit<HistoryFilter, "from" | "to" | "q"> {
  since?: string;
  until?: string;
  search?: string;
}

export const FILTER_FLAGS = {
  from: "--since",
  to: "--until",
  q: "--search",
  searchIn: "--search-in",
  groupBy: "--group-by",
  verdictLimit: "--verdict-limit",
  containerName: "--container-name",
  exitCode: "--exit-code",
};

/** A duration means that long ago. A date or time with no zone is this machine's, as in Docker. */
export function parseTime(text: string, now = Date.now()): string {
  const ago = parseDuration(text);
  const [, day, clock = "00:00"] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d[\d:.Z+-]*))?$/.exec(text.trim()) ?? [];
  // A date past its month's end would otherwise roll into the next.
  const exists = day !== undefined && new Date(day).toJSON()?.startsWith(day);
  const time = new Date(ago !== null ? now - ago : exists ? `${day}T${clock}` : NaN);
  if (!Number.isNaN(time.getTime())) return time.toISOString();
  throw new InvalidArgumentError("Use a duration such as 24h, a date such as 2026-01-31, or 2026-01-31T09:00:00Z.");
}

export function addFilterOptions(command: Command): Command {
  const oneOf = (flags: string, description: string, choices: readonly string[]): Option =>
    new Option(flags, description).choices(choices);
  return command
    .optionsGroup("Filters:")
    .option("--since <TIME>", "not finished before this: 24h, 2026-01-31 or 2026-01-31T09:00:00Z", (text) =>
      parseTime(text),
    )
    .option("--until <TIME>", "created before this", (text) => parseTime(text))
    .addOption(oneOf("--state <STATE>", "in this state", stateSchema.options))
    .addOption(oneOf("--outcome <OUTCOME>", "ended this way", outcomeSchema.options))
    .addOption(oneOf("--assurance <WORD>", "how its limits held", assuranceSchema.options))
    .addOption(oneOf("--verdict <STATUS>", "some limit has this status", verdictStatusSchema.options))
    .option("--verdict-limit <LIMIT>", "narrow --verdict to one limit, such as cpu")
    .addOption(oneOf("--kind <KIND>", "started by limitproof, or by something else", kindSchema.options))
    .option("--engine <NAME>", "on this engine")
    .option("--caller <TOKEN>", "sent by the token of this name")
    .option("--label <NAME[=VALUE]>", "with this label; repeat it for several", collect)
    .option("--container-name <NAME>", "in the container of this name")
    .option("--exit-code <CODE>", "that exited with this code, or with any but 0 if it is nonzero")
    .option("--called <HOST>", "that called this host, allowed or not")
    .option("--refused", "that called a host which was refused")
    .option("--image <IMAGE>", "of this image")
    .option("--search <TEXT>", "with this text, in either case")
    .addOption(
      oneOf("--search-in <PART>", "where --search looks; by default the code or command", searchInSchema.options),
    );
}

export function filterOf(flags: FilterFlags): HistoryFilter {
  const same = Object.entries(flags).filter(([name]) => name in historyFilterSchema.shape);
  return { ...Object.fromEntries(same), from: flags.since, to: flags.until, q: flags.search };
}
