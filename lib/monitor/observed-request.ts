import { argumentsNotStored, NO_LIMITS, VALUE_NOT_STORED, type ExecutionSummary } from "../contract";
import type { ContainerRecord } from "../engine/container";
import { globMatches } from "../policy/patterns";
import type { ContainerIdentity, Policy } from "../policy/policy";

const MAX_LABELS = 64;

/** Labels carry passwords and tokens, for a proxy or a backup tool to read, so most keep only their names. */
function storedLabels({ keptLabels }: Policy, labels: Record<string, string>): Record<string, string> {
  const isKept = (name: string): boolean => keptLabels.some((pattern) => globMatches(pattern, name));
  const kept = Object.entries(labels).filter(([name]) => isKept(name));
  const others = Object.keys(labels).flatMap((name): [string, string][] =>
    isKept(name) ? [] : [[name, VALUE_NOT_STORED]],
  );
  return Object.fromEntries([...kept, ...others].slice(0, MAX_LABELS));
}

function storedCommand({ command }: ContainerRecord, keepArguments: boolean): string[] {
  const [program = "", ...args] = command;
  return keepArguments || args.length === 0 ? command : [program, argumentsNotStored(args.length)];
}

/** What is stored of how someone else's container was started. It leaves out every place where a secret is usual. */
export function observedRequest(
  policy: Policy,
  identity: ContainerIdentity,
  record: ContainerRecord | null,
): ExecutionSummary["request"] {
  return {
    language: null,
    command: record && storedCommand(record, policy.keepsArguments(identity)),
    env: record?.envNames ?? [],
    files: [],
    workspace: null,
    image: identity.image,
    engine: identity.engine,
    profile: null,
    runtime: record?.runtime ?? null,
    limits: NO_LIMITS,
    required: [],
    timeoutMs: null,
    maxOutputBytes: null,
    allowUnenforced: [],
    labels: storedLabels(policy, identity.labels),
  };
}
