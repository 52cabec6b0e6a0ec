import { executionRequestSchema, LIMIT_NAMES, parseInput, type Caller, type Limits } from "../contract";
import type { Fleet } from "../monitor/fleet";
import type { Policy } from "../policy/policy";
import { applyPolicy } from "../policy/apply-policy";
import type { Accepted, Runner } from "../runner/runner";
import type { Store } from "../store/store";

/** Each load ends itself long before this, on an emulated host too. */
export const LOAD_TIMEOUT_MS = 120_000;

export interface LoadDeps {
  fleet: Fleet;
  policy: Policy;
  runner: Runner;
  store: Store;
}

export interface Target {
  engine: string | undefined;
  host?: string;
  caller: Caller;
  /** Never from the API: a load may run as root with a network, which policy allows to no caller's own image. */
  image?: string;
}

export interface Load {
  code: string;
  /** Over those of the `strict` profile. */
  limits: Partial<Limits>;
  labels: Record<string, string>;
}

/** Starts one of limitproof's own shell programs as an ordinary execution. */
export function submitLoad(
  { policy, runner }: LoadDeps,
  { caller, host, ...where }: Target,
  load: Load,
): Promise<Accepted> {
  const fields = { ...where, ...load, language: "shell", timeoutMs: LOAD_TIMEOUT_MS };
  const request = parseInput(executionRequestSchema, fields);
  const decision = applyPolicy(policy, request, null);
  // The load is harmless, and what it does when a limit fails is the very thing to show.
  const allowUnenforced = LIMIT_NAMES.filter((name) => decision.required.includes(name));
  return runner.submit({ request: { ...request, allowUnenforced }, caller, decision, host });
}
