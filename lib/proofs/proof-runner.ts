import {
  LimitproofError,
  LOAD_LABELS,
  type Execution,
  type Leg,
  type Limits,
  type Proof,
  type ProvableLimit,
} from "../contract";
import type { EngineConnection } from "../monitor/engine-connection";
import { STRICT } from "../policy/strict";
import type { Accepted } from "../runner/runner";
import { allowListLoad, observeAllowList, ownListener } from "./allow-list";
import { judgeAllowList, judgeProof, observe, type Judgement } from "./judge-proof";
import { LISTENER_CODE, listenerAddress } from "./listener";
import { submitLoad, type LoadDeps, type Target } from "./submit-load";
import { hasOwnKernel } from "./trial";
import { TRIALS } from "./trials";

/** Strict's isolation without its cgroup limits, so that one missing controller spoils one proof and no other. */
const BASE_LIMITS: Limits = { ...STRICT.limits, cpu: null, memory: null, swap: null, pids: null };
/** After one of these, every other load would wait for the same failure. */
const FATAL_CAUSES = ["image-missing", "image-unusable", "engine-lost"];
const STOPPED_BY = "its proof";

const OWN_KERNEL = {
  code: "own-kernel",
  message: "The sandbox's runtime has a kernel of its own, which hides this limit from a load.",
};

/** Runs the proofs of one run on one host. */
export class ProofRunner {
  private fatal: Judgement | null = null;

  constructor(
    private readonly deps: LoadDeps,
    private readonly connection: EngineConnection,
    private readonly target: Target & { host: string },
    private readonly runId: string,
  ) {}

  /** `report` is told of each leg as it starts and ends. */
  async prove(limit: ProvableLimit, report: (change: Partial<Proof>) => void): Promise<Judgement> {
    const { code, needsHostKernel, unavailable } = TRIALS[limit];
    const profile = this.deps.policy.profiles.find(({ name }) => name === STRICT.name);
    const hidden = needsHostKernel && hasOwnKernel(profile?.runtime ?? this.connection.engine.facts.defaultRuntime);
    const lack = hidden ? { cause: OWN_KERNEL, fix: null } : unavailable?.(this.connection.host(this.target.host));
    if (lack) return { result: "not-available", ...lack };
    if (this.fatal) return this.fatal;
    if (typeof code === "string") return this.runPair(limit, code, report);

    const listener = await this.submit(limit, "listener", LISTENER_CODE, { network: null });
    try {
      const address = await listenerAddress(this.connection.engine, () => this.read(listener.id));
      if (typeof address !== "string") return this.fatal ?? { result: "inconclusive", cause: address, fix: null };
      const pair = await this.runPair(limit, code(address), report, listener.finished);
      return pair.result === "holds" ? ((await this.runAllowList(address, report, listener.finished)) ?? pair) : pair;
    } finally {
      await this.deps.runner.kill(listener.id, STOPPED_BY);
    }
  }

  private async runPair(
    limit: ProvableLimit,
    code: string,
    report: (change: Partial<Proof>) => void,
    listenerGone?: Promise<unknown>,
  ): Promise<Judgement> {
    const trial = TRIALS[limit];
    const runLeg = async (leg: Leg, limits: Partial<Limits>): Promise<Execution> => {
      const accepted = await this.submit(limit, leg, code, { ...trial.shared, ...limits });
      report({ [leg]: { executionId: accepted.id, observed: null } });
      const execution = await this.endOf(accepted, listenerGone);
      report({ [leg]: { executionId: accepted.id, observed: observe(limit, execution).text } });
      return execution;
    };
    const control = await runLeg("control", { [limit]: null });
    if (this.fatal) return this.fatal;
    return judgeProof(limit, control, await runLeg("limited", trial.limited(control)));
  }

  /** Null where it shows nothing and no profile has an allow-list, since the pair has then proved all that is in use. */
  private async runAllowList(
    otherSandbox: string,
    report: (change: Partial<Proof>) => void,
    listenerGone: Promise<unknown>,
  ): Promise<Judgement | null> {
    using allowed = await ownListener();
    using denied = await ownListener();
    const code = allowListLoad(allowed.address, denied.address, otherSandbox);
    const accepted = await this.submit("network", "allow-list", code, {
      network: { mode: "allow", hosts: [allowed.address] },
    });
    report({ allowList: { executionId: accepted.id, observed: null } });
    const execution = await this.endOf(accepted, listenerGone);
    const seen = observeAllowList(execution, { allowed: allowed.wasReached, denied: denied.wasReached });
    report({ allowList: { executionId: accepted.id, observed: seen.text } });
    const inUse = this.deps.policy.profiles.some(({ limits }) => limits.network?.mode === "allow");
    return seen.kind === "unclear" && !inUse ? null : judgeAllowList(seen, execution);
  }

  private async endOf({ id, finished }: Accepted, listenerGone?: Promise<unknown>): Promise<Execution> {
    // Once the listener has gone, its address could be given to someone else's container, so the load must stop.
    const stop = (): Promise<Execution> => this.deps.runner.kill(id, STOPPED_BY);
    listenerGone?.then(stop, stop).catch(() => {});
    await finished;
    return this.read(id);
  }

  private submit(
    limit: ProvableLimit,
    role: Leg | "listener" | "allow-list",
    code: string,
    own: Partial<Limits>,
  ): Promise<Accepted> {
    const labels = { [LOAD_LABELS.proof]: limit, [LOAD_LABELS.role]: role, [LOAD_LABELS.proofRun]: this.runId };
    return submitLoad(this.deps, this.target, { code, limits: { ...BASE_LIMITS, ...own }, labels });
  }

  private async read(id: string): Promise<Execution> {
    const execution = await this.deps.store.executions.get(id);
    if (!execution) throw new LimitproofError("not-found", "One of its executions was pruned before it was read");
    const { cause, fix } = execution;
    if (cause && FATAL_CAUSES.includes(cause.code)) this.fatal = { result: "inconclusive", cause, fix };
    return execution;
  }
}
