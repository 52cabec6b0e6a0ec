import { setImmediate as breathe } from "node:timers/promises";
import {
  languageSchema,
  LimitproofError,
  type Caller,
  type Execution,
  type ParsedRequest,
  type Profile,
  type Runtime,
} from "../contract";
import { EgressGateway } from "../egress/gateway";
import { finish } from "../monitor/ending";
import type { EngineLink } from "../monitor/engine-link";
import type { Fleet } from "../monitor/fleet";
import type { EngineConnection } from "../monitor/engine-connection";
import type { SandboxRegistry } from "../monitor/sandbox-registry";
import type { Policy } from "../policy/policy";
import { applyPolicy, type PolicyDecision } from "../policy/apply-policy";
import type { NewExecution, Recording } from "../store/recording";
import { storageError, storageFull } from "../store/storage-error";
import type { Store } from "../store/store";
import { collectAfter } from "../util/collect-garbage";
import type { Logger } from "../util/logger";
import { within } from "../util/timeout";
import { sha256 } from "../util/sha256";
import { QueuesByKey } from "../util/take-turn";
import { EngineQueue } from "./engine-queue";
import { ImageFinder } from "./image-finder";
import { ManagedExecution } from "./managed-execution";
import { prepareRequest } from "./prepare-request";
import { Pool } from "./pool";
import { prepareSandbox } from "./prepared-sandbox";
import { mendCode } from "./program";
import type { ReplTicket } from "./repl/repl";
import { Repls } from "./repl/repls";
import { keepInput, type RequestInput } from "./request-input";
import type { HoldWorkspace } from "./workspace-turn";

/** Together these stay under the 10 s that `docker stop` allows. */
const SHUTDOWN = { drainMs: 4000, removeMs: 5000 };

export interface RunnerDeps {
  fleet: Fleet;
  sandboxes: SandboxRegistry;
  store: Store;
  policy: Policy;
  dataDir: string;
  holdWorkspace: HoldWorkspace;
  log: Logger;
}

export interface Submission {
  request: ParsedRequest;
  caller: Caller;
  /** The fields that the request itself had. A step takes the others from its REPL. */
  given?: readonly string[];
  idempotencyKey?: string;
  /** For limitproof's own loads, which no policy is asked about. Their sandboxes are never kept warm. */
  decision?: PolicyDecision;
  /** For such a load, the host that it is about. */
  host?: string;
}

export interface Accepted {
  id: string;
  /** Undefined once it has ended, when only the store knows. */
  stdinBytes: number | undefined;
  /** Resolves when it has ended, however that went. */
  ended: Promise<unknown>;
  /** The result, once it is stored. It is fetched only if this is read, since it repeats the request's input. */
  readonly finished: Promise<Execution>;
}

/** What one connection keeps ready for its executions. */
interface Supplies {
  pool: Pool;
  images: ImageFinder;
}

/** Accepts executions, and runs each on its engine in its turn. */
export class Runner {
  readonly egress: EgressGateway;
  readonly repls: Repls;
  private readonly executions = new Map<string, ManagedExecution>();
  private readonly queues = new Map<string, EngineQueue>();
  private readonly supplies = new Map<EngineConnection, Supplies>();
  private readonly idempotencyKeys = new QueuesByKey();
  private closing = false;

  constructor(private readonly deps: RunnerDeps) {
    this.egress = new EgressGateway(deps.policy.egress);
    this.repls = new Repls(deps.policy.repls);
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
    using _turn = await this.idempotencyKeys.take(key);
    const earlier = await this.deps.store.executions.findByIdempotencyKey(caller.name, key);
    if (!earlier) return await this.accept(submission, { key, digest });
    if (earlier.requestDigest === digest) return this.accepted(earlier.id);
    throw new LimitproofError("conflict", "Idempotency-Key: was already used for a different request; send a new key");
  }

  /** Each language that can run under each of these profiles, on the default engine. */
  async runtimes(profiles: readonly Profile[]): Promise<Runtime[]> {
    const link = this.deps.fleet.get(undefined);
    const { images } = this.suppliesOf(link, link.require());
    const previews = profiles.flatMap(({ name: profile, images: byLanguage }) =>
      languageSchema.options.map(async (language) => {
        const found = await images.preview(byLanguage[language], language);
        return found ? [{ profile, language, ...found }] : [];
      }),
    );
    return (await Promise.all(previews)).flat();
  }

  /** Resolves once the execution's end is stored. One that has already ended is left as it is. */
  kill(id: string, by: string): Promise<Execution> {
    return this.stop(id, by).finished;
  }

  /** The same, for a caller that will choose when to read the result. */
  stop(id: string, by: string): Accepted {
    this.executions.get(id)?.stopper.stop({ outcome: "killed", by });
    return this.accepted(id);
  }

  /** Gives running programs a moment to end, interrupts the rest, and removes every sandbox. */
  async close(): Promise<void> {
    this.closing = true;
    const executions = (): ManagedExecution[] => [...this.executions.values()];
    const interrupt = (execution: ManagedExecution): void => execution.stopper.stop({ outcome: "interrupted" });
    const pools = [...this.supplies.values()].map(({ pool }) => pool.close());
    await within(SHUTDOWN.drainMs, Promise.allSettled(executions().map((execution) => execution.stored)));
    executions().forEach(interrupt);
    const repls = this.repls.endAll({ outcome: "interrupted" });
    await within(SHUTDOWN.removeMs, Promise.all([...pools, repls, ...executions().map((execution) => execution.gone)]));
  }

  private accepted(id: string): Accepted {
    let finished: Promise<Execution> | undefined;
    const { stored, stdinBytes } = this.executions.get(id) ?? {};
    const result = (): Promise<Execution> => this.finished(id, stored);
    return {
      id,
      stdinBytes,
      ended: Promise.allSettled([stored]),
      get finished() {
        finished ??= result();
        // A caller may take it and never wait for it.
        finished.catch(() => {});
        return finished;
      },
    };
  }

  private async finished(id: string, storing: Promise<Execution | null> | undefined): Promise<Execution> {
    const result = await storing?.catch(() => null);
    const stored = result ?? (await this.deps.store.executions.get(id));
    if (!stored) throw new LimitproofError("not-found", `Execution ${id} has been pruned`);
    return stored;
  }

  private async accept(submission: Submission, idempotency?: NewExecution["idempotency"]): Promise<Accepted> {
    const { request: sent, caller, given = [] } = submission;
    if (sent.repl === undefined) return this.enqueue(submission, null, idempotency);
    const { request, ticket } = this.repls.admit(caller.name, sent.repl, sent, given);
    return this.enqueue({ ...submission, request }, ticket, idempotency).catch((error: unknown) => {
      ticket[Symbol.dispose]();
      throw error;
    });
  }

  private async enqueue(
    { request: sent, caller, decision: ownDecision, host }: Submission,
    ticket: ReplTicket | null,
    idempotency?: NewExecution["idempotency"],
  ): Promise<Accepted> {
    const { fleet, sandboxes, store, policy, dataDir, holdWorkspace, log } = this.deps;
    const request = sent.code === undefined ? sent : { ...sent, code: mendCode(sent.language, sent.code) };
    const decision = ownDecision ?? applyPolicy(policy, request, caller);
    await fleet.get(request.engine, "invalid-request").settled;
    // Looked up again, since the name may have turned out to be an alias of another engine.
    const link = fleet.get(request.engine, "invalid-request");
    await link.settled;
    if (this.closing)
      throw new LimitproofError("shutting-down", "limitproof is stopping; send this again once it is back");
    const connection = link.require();
    const { files, ...prepared } = prepareRequest(request, decision, caller, connection);
    if (store.reserve.isFull()) throw storageFull();

    const place = this.queueOf(link).admit(caller.name);
    const { pool, images } = this.suppliesOf(link, connection);
    // Storing blocks this process, so the engine is given its question first and answers meanwhile. Most steps of a REPL
    // need no image.
    const image = ticket ? null : images.find(prepared.image);
    image?.catch(() => {});
    let input: RequestInput | undefined;
    let recording: Recording;
    try {
      await breathe();
      input = keepInput(dataDir, request, files);
      collectAfter(input.stdin.sizeBytes);
      const { code = null, stdin, stdinEncoding } = request;
      recording = await store.recorder.begin({
        execution: prepared.execution,
        code,
        stdin,
        stdinEncoding,
        idempotency,
      });
    } catch (error) {
      place[Symbol.dispose]();
      input?.[Symbol.dispose]();
      throw storageError(error);
    }

    const deps = {
      connection,
      sandboxes,
      images,
      image,
      place,
      pool,
      usePool: !ownDecision,
      host,
      recorder: store.recorder,
      policy,
      gateway: this.egress,
      spoolFolder: dataDir,
      holdWorkspace,
      ticket,
      log,
    };
    return this.track(recording.execution.id, new ManagedExecution(recording, { ...prepared, input }, deps));
  }

  private track(id: string, execution: ManagedExecution): Accepted {
    this.executions.set(id, execution);
    void execution.gone.finally(() => this.executions.delete(id));
    if (this.closing) execution.stopper.stop({ outcome: "interrupted" });
    return this.accepted(id);
  }

  private queueOf({ name }: EngineLink): EngineQueue {
    const queue = this.queues.get(name) ?? new EngineQueue(name, this.deps.policy);
    this.queues.set(name, queue);
    return queue;
  }

  private suppliesOf(link: EngineLink, connection: EngineConnection): Supplies {
    const known = this.supplies.get(connection);
    if (known) return known;
    const { log, policy } = this.deps;
    const pool = new Pool(
      (spec) => prepareSandbox(connection, spec),
      policy.pool,
      (idle) => link.setIdleSandboxes(idle),
    );
    const supplies = { pool, images: new ImageFinder(connection.engine, log) };
    this.supplies.set(connection, supplies);
    connection.signal.addEventListener("abort", () => {
      this.supplies.delete(connection);
      void pool.close();
    });
    return supplies;
  }
}
