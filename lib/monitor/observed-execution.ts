import { assuranceOf, type ExecutionSummary } from "../contract";
import type { ContainerRecord } from "../engine/container";
import { EVIDENCE_LOST_MS } from "../kernel/source";
import type { ContainerIdentity, Policy } from "../policy/policy";
import { blankExecution } from "../store/blank-execution";
import type { OutputTrimmer } from "../store/output-trimmer";
import type { Recorder } from "../store/recorder";
import type { Recording } from "../store/recording";
import type { RunEnd } from "./container-news";
import { finish } from "./ending";
import type { EngineConnection } from "./engine-connection";
import { ExecutionWatch } from "./execution-watch";
import { firstReading } from "./first-reading";
import { KeptOutput } from "./kept-output";
import { LiveSandbox, type LiveSandboxOptions } from "./live-sandbox";
import { observedRequest } from "./observed-request";
import { OomWatch } from "./oom-watch";
import { KILLED_EXIT_CODE, outcomeOf, SIGKILL, type ExitFacts, type Stop } from "./outcome";
import { endOf, outputSince, startOf, type StartEvent } from "./run-times";
import type { SandboxRegistry } from "./sandbox-registry";
import { limitsIn, Verifier, type Asks } from "./verifier";

export interface ObservedDeps {
  recorder: Recorder;
  outputTrimmer: OutputTrimmer;
  policy: Policy;
  sandboxes: SandboxRegistry;
}

/** What is known of a container when it is first seen. `record` is null if it was gone before it could be read. */
interface SeenContainer {
  containerId: string;
  host: string;
  record: ContainerRecord | null;
  event: StartEvent | null;
  /** When the end of its last run was announced. */
  earlierEnd: Date | undefined;
}

function expectationOf(policy: Policy, identity: ContainerIdentity): Asks {
  const limits = policy.expectedLimits(identity);
  return limits && { by: "expectation", limits };
}

/** Someone else's container, from its start to its exit, as an execution. */
export class ObservedExecution {
  readonly sandbox: LiveSandbox;
  private readonly watch: ExecutionWatch;
  /** Set when an admin stopped it here. */
  private stop: Stop | null = null;
  private output: KeptOutput | null = null;
  private correction: NodeJS.Timeout | undefined;

  private constructor(
    private readonly connection: EngineConnection,
    private readonly deps: ObservedDeps,
    readonly recording: Recording,
    private readonly container: { identity: ContainerIdentity; record: ContainerRecord | null; resumed: boolean },
    options: Omit<LiveSandboxOptions, "stop">,
  ) {
    const stop = async (by: string): Promise<void> => {
      this.stop = { outcome: "killed", by };
      recording.addEvent({ type: "stop", data: { reason: "killed", by } });
      await connection.engine.stop(options.identity.containerId);
    };
    this.sandbox = new LiveSandbox(connection, { ...options, stop });
    this.watch = new ExecutionWatch(this.sandbox, recording, null);
    this.sandbox.on("renamed", () => this.matchRules());
    deps.sandboxes.add(this.sandbox);
  }

  /** `resumed` is the same run of the container, as an earlier connection or server left it. */
  static async start(
    connection: EngineConnection,
    deps: ObservedDeps,
    { containerId, host, record, event, earlierEnd }: SeenContainer,
    resumed?: Recording,
  ): Promise<ObservedExecution> {
    const { recorder, policy } = deps;
    const id = connection.engine.sandboxIdOf(containerId);
    const { name = id, image = "unknown", labels = {} } = record ?? event ?? {};
    const identity = { engine: connection.name, engineAliases: connection.aliases, name, image, labels };
    const verifier = new Verifier(connection, host, expectationOf(policy, identity));
    if (record) verifier.set("record", record.evidence);
    const startedAt = startOf(record, event);
    const reading = await firstReading(verifier, connection, startedAt === record?.startedAt ? record : null);

    const verdicts = verifier.verdicts();
    const limits = limitsIn(verdicts, "recorded");
    const maxOutputBytes = policy.observedOutputBytes(identity) || null;
    const execution: ExecutionSummary = {
      ...blankExecution("observed", { ...observedRequest(policy, identity, record), limits, maxOutputBytes }),
      host,
      sandboxId: id,
      containerId,
      containerName: name,
      imageId: record?.imageId ?? null,
      startedAt,
      unwatchedMs: event ? 0 : Math.max(0, Date.now() - Date.parse(startedAt)),
      state: "running",
      summary: "Running",
      assurance: assuranceOf(verdicts, []),
      flagged: verdicts.some((verdict) => verdict.flagged),
      verdicts,
      engineFacts: connection.factsOn(host),
    };
    const recording = resumed ?? recorder.beginLater({ execution, code: null, stdin: "", stdinEncoding: "utf8" });
    resumed?.addUnwatched(new Date());

    const observed = new ObservedExecution(
      connection,
      deps,
      recording,
      { identity, record, resumed: Boolean(resumed) },
      {
        identity: {
          id,
          containerId,
          name,
          image,
          engine: connection.name,
          host,
          kind: "observed",
          caller: null,
          startedAt,
        },
        observed: { labels, record },
        runtime: record?.runtime ?? null,
        limits,
        verdicts: recording.execution.verdicts,
        verifier,
        kernel: reading.kernel,
      },
    );
    const { reasonIfStillRunning: reason } = reading;
    if (reason) {
      const correct = (): void => void observed.sandbox.verify(() => verifier.setUnavailable(reason));
      observed.correction = setTimeout(correct, EVIDENCE_LOST_MS);
    }
    if (record) observed.followOutput(resumed ? new Date() : outputSince(record, earlierEnd), maxOutputBytes);
    return observed;
  }

  /** Applies the policy's rules again, since they match on names that can change. */
  matchRules(): void {
    const { policy } = this.deps;
    const identity = { ...this.container.identity, name: this.sandbox.identity.name };
    this.sandbox.setAsks(expectationOf(policy, identity));
    this.followOutput(new Date(), policy.observedOutputBytes(identity) || null);
  }

  /** `at` is when the engine announced the end, and `oomFollows` is whether it announces an OOM just after. */
  async end(exitCode: number | null, at: Date, oomFollows: Promise<boolean>): Promise<RunEnd> {
    const { sandbox, watch } = this;
    const { containerId, startedAt } = sandbox.identity;
    this.deps.sandboxes.remove(sandbox);
    await sandbox.recount();
    sandbox.close();
    const record = await this.connection.engine.describe(containerId).catch(() => null);
    await this.output?.finish();
    this.close();

    const endedAt = endOf(record, startedAt, at);
    // The engine can announce the end before the OOM.
    if (record?.oomKilled && !watch.oom.everReported) watch.oom.report();
    const wallMs = Math.max(0, endedAt - Date.parse(startedAt));
    const { engineSignal, oom } = watch.exitFacts(wallMs, endedAt);
    const isExplained = this.stop !== null || engineSignal === SIGKILL || oom.counted || oom.reported;
    if (!isExplained && (await oomFollows)) watch.oom.report();
    const seen = watch.exitFacts(wallMs, endedAt);
    finishObserved(this.recording, new Date(endedAt), { exitCode, stop: this.stop, ...seen });
    return { record, asked: this.stop !== null || seen.engineSignal !== null, announcedAt: at };
  }

  /** Stops watching, and leaves the execution unfinished. */
  close(): void {
    clearTimeout(this.correction);
    this.deps.sandboxes.remove(this.sandbox);
    this.sandbox.close();
    this.watch[Symbol.dispose]();
    this.output?.close();
  }

  /** Starts or stops storing its output. Null stores none. */
  private followOutput(since: Date, maxOutputBytes: number | null): void {
    const { record, resumed } = this.container;
    const { recording, connection, deps } = this;
    if (maxOutputBytes === null) this.output?.close();
    if (maxOutputBytes === null || !record || this.output) return;
    if (recording.execution.request.maxOutputBytes !== maxOutputBytes) recording.resolveRequest({ maxOutputBytes });
    const keeping = { engine: connection.engine, trimmer: deps.outputTrimmer, recording, record, resumed };
    this.output = new KeptOutput(keeping, since, maxOutputBytes);
  }
}

function finishObserved(
  recording: Recording,
  at: Date,
  seen: Omit<ExitFacts, "kind" | "containerLost" | "outputCut">,
): void {
  const ending = outcomeOf({ kind: "observed", containerLost: false, outputCut: false, ...seen });
  const count = (ending.usage.oomKills ?? 0) - (seen.usage.oomKills ?? 0);
  if (count > 0) recording.addEvent({ type: "oom-kill", data: { count } }, at.getTime());
  finish(recording, { ...ending, finishedAt: at.toISOString() }, seen.stop?.by);
}

/** Closes an execution whose container ended while nothing was watching. A stopped container still knows how. */
export function finishUnwatched(recording: Recording, record: ContainerRecord | null): void {
  const { startedAt, usage } = recording.execution;
  const state = record && !record.running && record.startedAt === startedAt ? record : null;
  const finishedAt = state?.finishedAt;
  const exitCode = state && finishedAt ? state.exitCode : null;
  const at = new Date(finishedAt ?? Date.now());
  recording.addUnwatched(at);

  const oom = new OomWatch(usage.oomKills);
  if (state?.oomKilled && (exitCode === KILLED_EXIT_CODE || !usage.oomKills)) oom.report();
  const wallMs = exitCode === null ? null : Math.max(0, at.getTime() - Date.parse(startedAt ?? ""));
  const seen = { oom: oom.facts(recording.execution), usage: { ...usage, wallMs, partial: true } };
  finishObserved(recording, at, { exitCode, stop: null, engineSignal: null, ...seen });
}
