import { EventEmitter } from "node:events";
import PQueue from "p-queue";
import {
  LimitproofError,
  messageOf,
  PROVABLE_LIMITS,
  type Host,
  type Page,
  type Proof,
  type ProofRun,
  type ProvableLimit,
} from "../contract";
import type { EngineConnection } from "../monitor/engine-connection";
import type { ProofStore, ProofRunsFilter } from "../store/proof-store";
import type { Logger } from "../util/logger";
import { newId } from "../util/new-id";
import { ProofRunner } from "./proof-runner";
import type { Judgement } from "./judge-proof";
import { abandoned, INTERRUPTED, summarise } from "./proof-run";
import type { LoadDeps, Target } from "./submit-load";
import { TRIALS } from "./trials";

/** Proofs that measure nothing run this many at a time. */
const LANES = 3;

export interface ProverDeps extends LoadDeps {
  proofStore: ProofStore;
  log: Logger;
}

export interface StartedRun {
  /** It changes in place as the run goes on. */
  run: ProofRun;
  finished: Promise<void>;
}

function queued(limit: ProvableLimit): Proof {
  const { load } = TRIALS[limit];
  return { limit, load, state: "queued", result: null, control: null, limited: null, cause: null, fix: null };
}

/** Both legs of a proof must meet the same kernel, so a run is about one host. */
function chosenHost({ name: engine, hosts }: EngineConnection, name: string | undefined): Host {
  const [host, another] = hosts.filter((each) => name === undefined || each.name === name);
  if (host && !another) return host;
  const names = hosts.map((each) => each.name).join(", ");
  throw new LimitproofError("invalid-request", `host: must name a host of engine ${engine}; use one of: ${names}`);
}

/** Proves the limits of each engine, one run at a time, and keeps the results. */
export class Prover extends EventEmitter<{ changed: [ProofRun] }> {
  private readonly active = new Map<string, StartedRun>();

  constructor(private readonly deps: ProverDeps) {
    super();
  }

  /** Resolves once the run is stored. */
  async start(target: Target, limits: readonly ProvableLimit[] = PROVABLE_LIMITS): Promise<StartedRun> {
    const link = this.deps.fleet.get(target.engine, "invalid-request");
    await link.settled;
    const connection = link.require();
    const engine = link.name;
    const earlier = this.active.get(engine)?.run.id;
    if (earlier) {
      throw new LimitproofError("conflict", `Engine ${engine} is already being proved; wait for run ${earlier}`);
    }

    const host = chosenHost(connection, target.host);
    const proofs = PROVABLE_LIMITS.filter((limit) => limits.includes(limit)).map(queued);
    const run: ProofRun = {
      id: newId(),
      engine,
      caller: target.caller.name,
      state: "running",
      createdAt: new Date().toISOString(),
      finishedAt: null,
      summary: summarise(proofs),
      proofs,
      engineFacts: connection.factsOn(host.name),
      host: { ...host },
    };
    const stored = this.deps.proofStore.add(run);
    const runner = new ProofRunner(this.deps, connection, { ...target, engine, host: host.name }, run.id);
    const finished = stored
      .then(
        () => this.proveAll(run, runner),
        () => {},
      )
      .finally(() => this.active.delete(engine));
    this.active.set(engine, { run, finished });
    await stored;
    return { run, finished };
  }

  async get(id: string): Promise<ProofRun | null> {
    const running = this.running();
    const stored = await this.deps.proofStore.get(id);
    return stored && this.current(stored, running);
  }

  async list(filter: ProofRunsFilter): Promise<Page<ProofRun>> {
    const running = this.running();
    const page = await this.deps.proofStore.list(filter);
    return { ...page, items: page.items.map((stored) => this.current(stored, running)) };
  }

  /** Call it after the runner's own, which ends the loads. */
  async close(): Promise<void> {
    await Promise.all([...this.active.values()].map(({ finished }) => finished));
  }

  private running(): ProofRun[] {
    return [...this.active.values()].map(({ run }) => run);
  }

  /** A run can start or end while its row is being read, so both those of before and those of now count. */
  private current(stored: ProofRun, runningBefore: ProofRun[]): ProofRun {
    if (stored.state === "finished") return stored;
    return [...runningBefore, ...this.running()].find(({ id }) => id === stored.id) ?? abandoned(stored);
  }

  private async proveAll(run: ProofRun, runner: ProofRunner): Promise<void> {
    const prove = (proof: Proof) => () => this.proveOne(run, proof, runner);
    for (const proof of run.proofs.filter(({ limit }) => TRIALS[limit].alone)) await prove(proof)();
    await new PQueue({ concurrency: LANES }).addAll(run.proofs.filter(({ state }) => state === "queued").map(prove));
    run.state = "finished";
    run.finishedAt = new Date().toISOString();
    await this.save(run);
  }

  private async proveOne(run: ProofRun, proof: Proof, runner: ProofRunner): Promise<void> {
    const report = (change: Partial<Proof>): void => {
      Object.assign(proof, change);
      run.summary = summarise(run.proofs);
      this.emit("changed", run);
    };
    report({ state: "running" });
    const judgement = await runner.prove(proof.limit, report).catch((error: unknown): Judgement => {
      const code = error instanceof LimitproofError ? error.code : "internal";
      if (code === "shutting-down") return { result: "inconclusive", cause: INTERRUPTED, fix: null };
      if (code === "internal") this.deps.log.error({ err: error, limit: proof.limit }, "a proof failed");
      return { result: "inconclusive", cause: { code, message: messageOf(error) }, fix: null };
    });
    report({ state: "finished", ...judgement });
    await this.save(run);
  }

  private save(run: ProofRun): Promise<void> {
    const { proofStore, log } = this.deps;
    return proofStore.update(run).catch((err: unknown) => log.error({ err, id: run.id }, "cannot store a proof run"));
  }
}
