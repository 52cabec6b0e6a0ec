import { LimitproofError, type Caller, type Execution, type ParsedRequest } from "../contract";
import { finish } from "../monitor/ending";
import type { EngineLink } from "../monitor/engine-link";
import type { Fleet } from "../monitor/fleet";
import type { Session } from "../monitor/session";
import type { Policy } from "../policy/policy";
import { resolveTerms, type Terms } from "../policy/resolve-terms";
import type { NewExecution } from "../store/recording";
import type { Store } from "../store/store";
import type { Logger } from "../util/logger";
import { sha256 } from "../util/sha256";
import { within } from "../util/within";
import { findImage } from "./find-image";
import { Job } from "./job";
import { NetworkShortcut } from "./network-shortcut";
import { makeOrder } from "./order";
import { Pool } from "./pool";
import { Slots } from "./slots";
import type { OpenWorkspace } from "./workspace-turn";

/** Together these stay under the 10 s that `docker stop` allows. */
const SHUTDOWN = { drainMs: 4000, removeMs: 5000 };

export interface RunnerDeps {
  fleet: Fleet;
  store: Store;
  policy: Policy;
  owner: string;
  dataDir: string;
  openWorkspace: OpenWorkspace;
  log: Logger;
}

export interface Submission {
  request: ParsedRequest;
  caller: Caller;
  idempotencyKey?: string;
  /** For limitproof's own loads: terms that no policy is asked about. Their sandboxes are never kept warm. */
  terms?: Terms;
}

export interface Accepted {
  id: string;
  /** The result, once it is stored. */
  finished: Promise<Execution>;
}

/** Accepts executions, and runs each on its engine in its turn. */
export class Runner {
  private readonly jobs = new Map<string, Job>();
  private readonly slots = new Map<string, Slots>();
  private readonly pools = new Map<Session, Pool>();
  private readonly accepting = new Map<string, Promise<unknown>>();
  private closing = false;

  constructor(private readonly deps: RunnerDeps) {
    for (const recording of deps.store.recorder.unfinished()) {
      if (recording.execution.kind === "managed") finish(recording, { outcome: "interrupted" });
    }
  }

  /** Resolves once the request is stored. */
  async submit(submission: Submission): Promise<Accepted> {
    const { request, caller, idempotencyKey } = submission;
    if (idempotencyKey === undefined) return this.accept(submission);

    // The key itself is not stored, so the digest cannot be used to guess a variable's value.
    const key = sha256(`${caller.name}\0${idempotencyKey}`);
    const digest = sha256(idempotencyKey + JSON.stringify({ ...request, wait: null }));
    const once = async (): Promise<Accepted> => {
      const earlier = await this.deps.store.executions.findByIdempotencyKey(caller.name, key);
      if (!earlier) return this.accept(submission, { key, digest });
      if (earlier.requestDigest === digest) return this.accepted(earlier.id);
      throw new LimitproofError(
        "conflict",
        "Idempotency-Key: was already used for a different request; send a new key",
      );
    };
    const accepted = (this.accepting.get(key) ?? Promise.resolve()).then(once, once);
    this.accepting.set(key, accepted);
    return accepted.finally(() => this.accepting.get(key) === accepted && this.accepting.delete(key));
  }

  /** Resolves once the execution's end is stored. One that has already ended is left as it is. */
  kill(id: string, by: string): Promise<Execution> {
    this.jobs.get(id)?.stopper.stop({ outcome: "killed", by });
    return this.finished(id);
  }

  /** Gives running programs a moment to end, interrupts the rest, and removes every sandbox. */
  async close(): Promise<void> {
    this.closing = true;
    const jobs = (): Job[] => [...this.jobs.values()];
    const interrupt = (job: Job): void => job.stopper.stop({ outcome: "interrupted" });
    const pools = [...this.pools.values()].map((pool) => pool.close());
    await within(SHUTDOWN.drainMs, Promise.allSettled(jobs().map((job) => job.stored)));
    jobs().forEach(interrupt);
    await within(SHUTDOWN.removeMs, Promise.all([...pools, ...jobs().map((job) => job.gone)]));
  }

  private accepted(id: string): Accepted {
    const finished = this.finished(id);
    // A caller who does not wait never looks at it.
    finished.catch(() => {});
    return { id, finished };
  }

  private async finished(id: string): Promise<Execution> {
    const result = await this.jobs.get(id)?.stored.catch(() => null);
    if (result) return result;
    await this.storeEnd(id);
    const stored = await this.deps.store.executions.get(id);
    if (!stored) throw new LimitproofError("not-found", `Execution ${id} has been pruned`);
    return stored;
  }

  /** Tries again to store an end that could not be. */
  private async storeEnd(id: string): Promise<void> {
    const { recorder } = this.deps.store;
    const unstored = recorder.get(id);
    if (unstored?.execution.state !== "finished") return;
    await recorder.flush([unstored]).catch((error: unknown) => {
      if (!(error instanceof LimitproofError)) throw error;
      // The usual "try again" would run the code a second time.
      const message = `Execution ${id} has ended, but the data folder's disk is too full to store its result. Free some space, and fetch it by that id.`;
      throw new LimitproofError(error.code, message);
    });
  }

  private async accept(
    { request, caller, terms: ownTerms }: Submission,
    idempotency?: NewExecution["idempotency"],
  ): Promise<Accepted> {
    const { fleet, store, policy } = this.deps;
    const terms = ownTerms ?? resolveTerms(policy, request, caller);
    const link = fleet.get(request.engine, "invalid-request");
    await link.settled;
    if (this.closing)
      throw new LimitproofError("shutting-down", "limitproof is stopping; send this again once it is back");
    const connected = link.require();
    const order = makeOrder(request, terms, caller, connected.session);

    const slots = this.slots.get(link.name) ?? new Slots(policy.concurrency);
    this.slots.set(link.name, slots);
    if (slots.admitted >= policy.concurrency + policy.queueLength) {
      throw new LimitproofError(
        "queue-full",
        `Engine ${link.name} already has ${slots.admitted} executions running or waiting; try again shortly`,
      );
    }
    slots.admitted++;
    const leave = (): number => slots.admitted--;
    // Storing blocks this process, so the engine is given its question first and answers meanwhile.
    const image = findImage(connected.session.engine, order.image);
    image.catch(() => {});
    await new Promise(setImmediate);
    const { code = null, stdin, stdinEncoding } = request;
    const recording = await store.recorder
      .begin({ execution: order.execution, code, stdin, stdinEncoding, idempotency })
      .catch((error: unknown) => {
        leave();
        throw error;
      });

    const { id } = recording.execution;
    const pool = this.poolOf(link, connected.session);
    const job = new Job(recording, order, {
      ...this.deps,
      ...connected,
      image,
      slots,
      pool,
      usePool: !ownTerms,
      recorder: store.recorder,
    });
    this.jobs.set(id, job);
    job.stored.then(leave, leave);
    void job.gone.then(() => this.jobs.delete(id));
    if (this.closing) job.stopper.stop({ outcome: "interrupted" });
    return this.accepted(id);
  }

  private poolOf(link: EngineLink, session: Session): Pool {
    const known = this.pools.get(session);
    if (known) return known;
    const { owner, dataDir, log, policy } = this.deps;
    const shortcut = new NetworkShortcut(session, dataDir);
    const pool = new Pool({ session, owner, shortcut, log }, policy.pool, (idle) => link.setIdleSandboxes(idle));
    this.pools.set(session, pool);
    session.signal.addEventListener("abort", () => this.pools.delete(session));
    return pool;
  }
}
