import type { Allowance, Execution, Profile } from "../contract";
import { ceilingOf, fieldOf, type Tunable } from "./describe-run";

const amountOf = (
  { limits, timeoutMs }: Pick<Profile, "limits"> & { timeoutMs: number | null },
  limit: Tunable,
): number => (limit === "timeout" ? timeoutMs : limits[limit]) ?? Infinity;

/** Only ways that this token really has, so that a model is never sent into a refusal. */
function moreOf(limit: Tunable, { request }: Execution, allowance: Allowance, otherwise: string): string {
  const had = amountOf(request, limit);
  const ceiling = ceilingOf(allowance, limit);
  if (allowance.loosen.includes(limit) && had < (ceiling?.value ?? Infinity)) {
    return `Ask for more with ${fieldOf(limit)}${ceiling ? ` (up to ${ceiling.text})` : ""}, or ${otherwise}.`;
  }
  const roomier = allowance.profiles.filter((profile) => amountOf(profile, limit) > had).map(({ name }) => name);
  if (roomier.includes(request.profile ?? "")) return `Leave out ${fieldOf(limit)} to get more, or ${otherwise}.`;
  if (roomier[0]) return `Profile ${roomier[0]} gives more; or ${otherwise}.`;
  return `This token cannot raise ${fieldOf(limit)}, so ${otherwise}.`;
}

/** What a model can do about how an execution went. */
export function adviceFor(execution: Execution, allowance: Allowance): string[] {
  const { outcome, usage, stderr, fix } = execution;
  const more = (limit: Tunable, otherwise: string): string => moreOf(limit, execution, allowance, otherwise);
  const advice = [
    (outcome === "oom-killed" || usage.oomKills) && more("memory", "work on less at a time"),
    outcome === "timed-out" && more("timeout", "split the work into steps in a workspace"),
    usage.forksRefused && more("pids", "start fewer processes and threads"),
    /No space left on device|ENOSPC/.test(stderr) && more("tmpfs", "write less"),
    outcome === "output-limit" && "Print less, or write to a file.",
    (outcome === "refused" || outcome === "limit-lost") &&
      "The host does not enforce a required limit. Changing the code will not help; tell the user.",
    outcome === "interrupted" && "The code was not at fault; try again shortly.",
    fix && [`For the operator: ${fix.summary}`, ...fix.commands].join("\n"),
  ];
  return advice.filter((line) => typeof line === "string");
}
