import { formatList, limitsWithoutRoom, plural, type Execution, type Offer, type Profile } from "../../contract";
import { ceilingOf, fieldOf, type Tunable } from "./describe-run";

// Each piece of advice names only what this token can really use, so that a model is never sent into a refusal.
// What the code printed only chooses among these sentences, and is never quoted in them.

const NO_NETWORK =
  /name resolution|Name does not resolve|Name or service not known|Errno -3\] Try again|Network (is )?unreachable|EAI_AGAIN|ENOTFOUND|ENETUNREACH|[Cc]ould not resolve host|bad address/;
const NO_MODULE = /No module named |Cannot find (module|package) /;
const NO_DATA_MODULE = /No module named '(pandas|numpy|matplotlib)\b/;
const NO_SPACE = /No space left on device|ENOSPC/;
const DATA_PROFILE = "data";

const amountOf = (
  { limits, timeoutMs }: Pick<Profile, "limits"> & { timeoutMs: number | null },
  limit: Tunable,
): number => (limit === "timeout" ? timeoutMs : limits[limit]) ?? Infinity;

/** The profiles under which this code could run instead. */
function profilesFor({ request }: Execution, { profiles, runtimes }: Offer): Profile[] {
  const language = request.language ?? "shell";
  return profiles.filter(({ name }) => runtimes.some((each) => each.profile === name && each.language === language));
}

/** A living REPL keeps its profile and limits. */
const afresh = ({ repl }: Execution): string => (repl?.stateKept ? " in a new REPL" : "");

function moreOf(limit: Tunable, execution: Execution, offer: Offer, otherwise: string): string {
  const { request } = execution;
  const had = amountOf({ ...request, limits: limitsWithoutRoom(request) }, limit);
  const ceiling = ceilingOf(offer, limit);
  const where = limit === "timeout" ? "" : afresh(execution);
  if (offer.loosen.includes(limit) && had < (ceiling?.value ?? Infinity)) {
    return `Ask for more with ${fieldOf(limit)}${ceiling ? ` (up to ${ceiling.text})` : ""}${where}, or ${otherwise}.`;
  }
  const roomier = profilesFor(execution, offer).filter((profile) => amountOf(profile, limit) > had);
  if (roomier.some(({ name }) => name === request.profile)) {
    // A REPL's next interpreter would inherit a limit that is left out.
    const how = execution.repl && limit !== "timeout" ? " in a new REPL" : "";
    return `Leave out ${fieldOf(limit)}${how} to get more, or ${otherwise}.`;
  }
  if (roomier[0]) return `Profile ${roomier[0].name} gives more${afresh(execution)}; or ${otherwise}.`;
  return `This token cannot raise ${fieldOf(limit)}, so ${otherwise}.`;
}

const connected = (execution: Execution, offer: Offer): Profile | undefined =>
  profilesFor(execution, offer).find(({ limits }) => limits.network?.mode !== "none");

function onNetwork(execution: Execution, offer: Offer): string {
  const { name, limits } = connected(execution, offer) ?? {};
  if (!limits) return "This sandbox has no network, so a retry will fail too. Ask the user for the data as a file.";
  const hosts = limits.network?.mode === "allow" ? formatList(limits.network.hosts) : "any host";
  return `This sandbox has no network. Profile ${name} reaches ${hosts}${afresh(execution)}.`;
}

function onModule(execution: Execution, offer: Offer): string {
  const { request, stderr } = execution;
  const hasData = profilesFor(execution, offer).some(({ name }) => name === DATA_PROFILE);
  if (hasData && request.profile !== DATA_PROFILE && NO_DATA_MODULE.test(stderr)) {
    return `Profile ${DATA_PROFILE} has pandas, numpy and matplotlib; use it${afresh(execution)}.`;
  }
  const install = `${request.language === "node" ? "npm" : "pip"} install; packages last for a REPL or a workspace`;
  if (request.limits.network?.mode !== "none") return `If the module is a package, try ${install}.`;
  const other = connected(execution, offer);
  if (other) return `If the module is a package, use profile ${other.name}${afresh(execution)}, and try ${install}.`;
  return "Nothing can be installed here. Use the standard library, or send the module's source as a file.";
}

/** What a model can do about how an execution went. */
export function adviceFor(execution: Execution, offer: Offer): string[] {
  const { outcome, usage, stdout, stderr, fix, repl, request, exitCode, leftoverProcesses } = execution;
  const more = (limit: Tunable, otherwise: string): string => moreOf(limit, execution, offer, otherwise);
  // A program that fails may have caught the error, and printed it.
  const errors = exitCode === 0 ? stderr : stderr + stdout.slice(-2000);
  const advice = [
    (outcome === "oom-killed" || usage.oomKills) && more("memory", "work on less at a time"),
    outcome === "timed-out" && more("timeout", "split the work into shorter steps"),
    usage.forksRefused && more("pids", "start fewer processes and threads"),
    NO_SPACE.test(errors) &&
      (request.workspace === null
        ? "A workspace has more room; name one, or write less."
        : more("tmpfs", "write less")),
    request.limits.network?.mode === "none" && NO_NETWORK.test(errors) && onNetwork(execution, offer),
    NO_MODULE.test(errors) && onModule(execution, offer),
    /Read-only file system|EROFS/.test(errors) && "Only the working folder, /tmp, can be written to.",
    outcome === "output-limit" && "Print less, or write to a file.",
    leftoverProcesses > 0 &&
      `${plural(leftoverProcesses, "background process", "background processes")} ended with the program. Wait for such work in the same call, or start it in a REPL.`,
    repl?.lostBecause && "Run again the code that made the variables that you need.",
    (outcome === "refused" || outcome === "limit-lost") &&
      "The host does not enforce a required limit. Changing the code will not help; tell the user.",
    outcome === "interrupted" && "The code was not at fault; try again shortly.",
    fix && [`For the operator: ${fix.summary}`, ...fix.commands].join("\n"),
  ];
  return advice.filter((line) => typeof line === "string");
}
