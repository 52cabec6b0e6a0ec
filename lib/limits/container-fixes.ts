import {
  fix,
  formatList,
  isHostCause,
  LIMITS,
  type Fix,
  type LimitName,
  type LimitValue,
  type Limits,
  type Verdict,
} from "../contract";
import type { Binding, ContainerCommands } from "./binding";
import type { EvidenceSet } from "./evidence-set";
import { REGISTRY } from "./registry";

const UNTIL_MADE_AGAIN =
  "This lasts until the container is made again, so put it in its Compose file or run command too.";

/** The stricter of the container's own ask and the expectation. */
function wanted<N extends LimitName>(name: N, { asked, expected }: Verdict): LimitValue<N> | null {
  const [own = null, demanded = null] = [asked, expected].map((reading) =>
    reading?.kind === "value" ? (reading.value as LimitValue<N>) : null,
  );
  return own !== null && (demanded === null || REGISTRY[name].holds(demanded, own)) ? own : demanded;
}

function valuesOf(verdicts: readonly Verdict[]): Partial<Limits> {
  return Object.fromEntries(verdicts.map((verdict) => [verdict.limit, wanted(verdict.limit, verdict)]));
}

function updateFix(verdicts: readonly Verdict[], all: readonly Verdict[], commands: ContainerCommands): Fix {
  const nouns = formatList(verdicts.map(({ limit }) => LIMITS[limit].noun ?? LIMITS[limit].title.toLowerCase()));
  // Swap is set with memory, even on a host that has none to flag it for.
  const withMemory = verdicts.some(({ limit }) => limit === "memory")
    ? all.filter(({ limit }) => limit === "swap")
    : [];
  const values = valuesOf([...verdicts, ...withMemory]);
  const mayKill = values.memory ? " A memory limit below what it uses now can kill it." : "";
  const summary = `Set its ${nouns} ${verdicts.length === 1 ? "limit" : "limits"}. That needs no restart.`;
  return fix(summary, [commands.update(values)], UNTIL_MADE_AGAIN + mayKill);
}

function recreateFix(verdicts: readonly Verdict[], binding: Binding, commands: ContainerCommands): Fix {
  const asks = verdicts.flatMap((verdict) => {
    const value = wanted(verdict.limit, verdict);
    return value === null ? [] : binding.howToAsk(verdict.limit, value);
  });
  const summary = `Start the container again with ${formatList(asks)}. No command can change that while it runs; this one shows how it was started.`;
  return fix(summary, [commands.showSettings]);
}

/**
 * Gives an observed container's fixes as commands that name it. Limits that one step mends share one fix. A fault of
 * the host's keeps the host's fix.
 */
export function withContainerFixes(verdicts: Verdict[], evidence: EvidenceSet): Verdict[] {
  const isFrozen = ({ cause }: Verdict): boolean => cause?.code === "frozen";
  const own = verdicts.filter(
    (verdict) => verdict.askedBy !== "request" && (verdict.flagged || isFrozen(verdict)) && !isHostCause(verdict.cause),
  );
  const commands = own.length > 0 && evidence.binding.commands(evidence);
  if (!commands) return verdicts;

  const fixes = new Map<Verdict, Fix>();
  for (const verdict of own) {
    const { cause, fix: inWords, effective } = verdict;
    if (isFrozen(verdict) && effective.kind === "value") {
      const summary = "Double its memory limit, or start it again with the OOM killer on.";
      fixes.set(verdict, fix(summary, [commands.update({ memory: 2 * Number(effective.value) })], UNTIL_MADE_AGAIN));
    } else if (inWords && cause?.code === "other-process") {
      fixes.set(verdict, { ...inWords, commands: [commands.listProcesses] });
    } else if (inWords && cause?.code === "other-disk") {
      fixes.set(verdict, { ...inWords, commands: [commands.showSettings] });
    }
  }
  const rest = own.filter((verdict) => !fixes.has(verdict));
  const updatable = commands.updatable(rest.map(({ limit }) => limit));
  const updated = rest.filter(({ limit }) => updatable.includes(limit));
  const recreated = rest.filter(({ limit }) => !updatable.includes(limit));
  for (const verdict of updated) fixes.set(verdict, updateFix(updated, verdicts, commands));
  for (const verdict of recreated) fixes.set(verdict, recreateFix(recreated, evidence.binding, commands));
  return verdicts.map((verdict) => ({ ...verdict, fix: fixes.get(verdict) ?? verdict.fix }));
}
