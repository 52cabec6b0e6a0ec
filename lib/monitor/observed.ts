import { assuranceOf, type ExecutionSummary } from "../contract";
import type { ContainerEvent, ContainerRecord } from "../engine/engine";
import { frameReader } from "../engine/frames";
import type { ContainerIdentity, Policy } from "../policy/policy";
import { blankExecution } from "../store/blank-execution";
import type { Recorder } from "../store/recorder";
import type { Recording } from "../store/recording";
import { within } from "../util/within";
import { eventTime, isRunning, recordTime } from "./container-state";
import { finish } from "./ending";
import { firstReading, type FirstReading } from "./first-reading";
import { observedRequest } from "./observed-request";
import { OomWatch } from "./oom-watch";
import { KILLED_EXIT_CODE, outcomeOf, type ExitFacts, type Stop } from "./outcome";
import { OutputLog } from "./output-log";
import type { Session } from "./session";
import { limitsIn, Verifier, type Asks } from "./verifier";
import { EVIDENCE_LOST_MS, WatchedSandbox } from "./watched-sandbox";

const LOG_TAIL_MS = 1000;
const START_STAMP_MS = 2000;
const CLOCK_ROUNDING_MS = 5;

export interface ObservedDeps {
  session: Session;
  recorder: Recorder;
  policy: Policy;
}

/** What is known of a container when it is first seen. `record` is null if it was gone before it could be inspected. */
export interface Sighting {
  containerId: string;
  record: ContainerRecord | null;
  event: ContainerEvent | null;
}

export const sandboxIdOf = (containerId: string): string => containerId.slice(0, 16);

/** When the run that was sighted began. A container that restarts quickly can be in its next run by the time it is inspected. */
export function startOf({ record, event }: Sighting): string {
  const recorded = recordTime(record?.State.StartedAt);
  const announced = (event ? eventTime(event) : new Date()).toISOString();
  const ofLaterRun = event !== null && Date.parse(recorded ?? "") > Date.parse(announced) + CLOCK_ROUNDING_MS;
  return recorded === null || ofLaterRun ? announced : recorded;
}

/** The engine stamps a start once the program is already running, so its first lines can be older than that. */
function outputSince({ Created, State }: ContainerRecord): Date {
  const [started, finished] = [Date.parse(State.StartedAt), Date.parse(State.FinishedAt)];
  const earlierRunEnded = finished < started ? finished + 1 : started - START_STAMP_MS;
  return new Date(Math.max(Date.parse(Created), earlierRunEnded));
}

function identify(session: Session, { record, event, containerId }: Sighting): ContainerIdentity {
  const { name, image, ...attributes } = event?.Actor.Attributes ?? {};
  return {
    engine: session.name,
    engineAliases: session.aliases,
    name: record?.Name.replace(/^\//, "") ?? name ?? sandboxIdOf(containerId),
    image: record?.Config.Image ?? image ?? "unknown",
    labels: (record ? record.Config.Labels : attributes) ?? {},
  };
}

function expectationOf(policy: Policy, identity: ContainerIdentity): Asks {
  const limits = policy.expectedLimits(identity);
  return limits && { by: "expectation", limits };
}

/** Someone else's container, from its start to its exit, as an execution. */
export class Observed {
  readonly watched: WatchedSandbox;
  /** Set when an admin stopped it here. */
  private stop: Stop | null = null;
  private logs: AbortController | null = null;
  private readonly correction?: NodeJS.Timeout;
  private logsEnded: Promise<void> = Promise.resolve();

  private constructor(
    private readonly session: Session,
    private readonly recording: Recording,
    verifier: Verifier,
    { kernel, ifItLivesOn }: FirstReading,
  ) {
    const stop = async (by: string): Promise<void> => {
      this.stop = { outcome: "killed", by };
      recording.addEvent({ type: "stop", data: { reason: "killed", by } });
      await session.engine.stop(this.watched.containerId);
    };
    this.watched = new WatchedSandbox({ session, recording, verifier, kernel, baseline: null, stop });
    if (ifItLivesOn) {
      const correct = (): Promise<void> => this.watched.verify(() => verifier.setUnavailable(ifItLivesOn));
      this.correction = setTimeout(() => void correct(), EVIDENCE_LOST_MS);
    }
  }

  /** `resumed` is the same run of the container, as an earlier connection or server left it. */
  static async start(
    { session, recorder, policy }: ObservedDeps,
    sighting: Sighting,
    resumed?: Recording,
  ): Promise<Observed> {
    const { containerId, record, event } = sighting;
    const identity = identify(session, sighting);
    const verifier = new Verifier(session, expectationOf(policy, identity));
    if (record) verifier.setRecord(record);
    const startedAt = startOf(sighting);
    const reading = await firstReading(
      verifier,
      session,
      startedAt === recordTime(record?.State.StartedAt) ? record : null,
    );

    const verdicts = verifier.verdicts();
    const limits = limitsIn(verdicts, "recorded");
    const maxOutputBytes = policy.observedOutputBytes(identity) || null;
    const execution: ExecutionSummary = {
      ...blankExecution("observed", { ...observedRequest(policy, identity, record), limits, maxOutputBytes }),
      sandboxId: sandboxIdOf(containerId),
      containerId,
      containerName: identity.name,
      imageId: record?.Image ?? null,
      startedAt,
      unwatchedMs: event ? 0 : Math.max(0, Date.now() - Date.parse(startedAt)),
      state: "running",
      summary: "Running",
      assurance: assuranceOf(verdicts, []),
      flagged: verdicts.some((verdict) => verdict.flagged),
      verdicts,
      engineFacts: session.facts,
    };
    const recording = resumed ?? recorder.beginLater({ execution, code: null, stdin: "", stdinEncoding: "utf8" });
    resumed?.addUnwatched(new Date());

    const observed = new Observed(session, recording, verifier, reading);
    observed.watched.noteLimits(limits, null);
    if (record) observed.followOutput(record, resumed ? new Date() : outputSince(record), maxOutputBytes);
    // Rules match on the name, so each is matched again.
    observed.watched.renamed.on((name) => {
      verifier.setAsks(expectationOf(policy, { ...identity, name }));
      if (record) observed.followOutput(record, new Date(), policy.observedOutputBytes({ ...identity, name }) || null);
    });
    return observed;
  }

  /** `at` is when the engine announced the end, which it does after it has cleaned up. */
  async end(exitCode: number | null, at: Date): Promise<void> {
    const { session, recording, watched } = this;
    await watched.recount();
    watched.close();
    const state = (await session.engine.inspect(watched.containerId).catch(() => null))?.State;
    await within(LOG_TAIL_MS, this.logsEnded);
    this.close();

    const startedAt = Date.parse(recording.execution.startedAt ?? "");
    const finishedAt = Date.parse(state?.FinishedAt ?? "");
    const endedAt = finishedAt >= startedAt && finishedAt < at.getTime() ? finishedAt : at.getTime();
    // The engine can announce the end before the OOM.
    if (state?.OOMKilled && !watched.oom.everReported) watched.oom.report();
    const seen = watched.exitFacts(Math.max(0, endedAt - startedAt), endedAt);
    finishObserved(recording, new Date(endedAt), { exitCode, stop: this.stop, ...seen });
  }

  /** Stops watching, and leaves the execution unfinished. */
  close(): void {
    clearTimeout(this.correction);
    this.watched.close();
    this.logs?.abort();
  }

  /** Starts or stops storing its output. Null stores none. */
  private followOutput(record: ContainerRecord, since: Date, maxOutputBytes: number | null): void {
    const { request, truncated } = this.recording.execution;
    if (maxOutputBytes === null) this.logs?.abort();
    if (maxOutputBytes === null || this.logs || truncated) return;
    if (request.maxOutputBytes !== maxOutputBytes) this.recording.update({ request: { ...request, maxOutputBytes } });
    this.logsEnded = this.keepOutput(record, since, maxOutputBytes, (this.logs = new AbortController()));
  }

  private async keepOutput(
    record: ContainerRecord,
    since: Date,
    maxBytes: number,
    logs: AbortController,
  ): Promise<void> {
    const output = new OutputLog(this.recording, maxBytes, () => {
      this.recording.update({ truncated: true });
      logs.abort();
    });
    const read = record.Config.Tty
      ? (bytes: Buffer) => output.write("stdout", bytes)
      : frameReader((stream, bytes) => stream !== "daemon" && output.write(stream, bytes));
    try {
      for await (const chunk of await this.session.engine.logs(record.Id, since, logs.signal)) read(chunk);
    } catch {
      const message = "Its output could not be read from the engine's log.";
      if (!logs.signal.aborted)
        this.recording.addEvent({ type: "notice", data: { code: "output-unreadable", message } });
    }
    output.end();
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
  const state = record && !isRunning(record) && recordTime(record.State.StartedAt) === startedAt ? record.State : null;
  const finishedAt = recordTime(state?.FinishedAt);
  const exitCode = state && finishedAt ? state.ExitCode : null;
  const at = new Date(finishedAt ?? Date.now());
  recording.addUnwatched(at);

  const oom = new OomWatch(usage.oomKills);
  if (state?.OOMKilled && (exitCode === KILLED_EXIT_CODE || !usage.oomKills)) oom.report();
  const wallMs = exitCode === null ? null : Math.max(0, at.getTime() - Date.parse(startedAt ?? ""));
  const seen = { oom: oom.facts(recording.execution), usage: { ...usage, wallMs, partial: true } };
  finishObserved(recording, at, { exitCode, stop: null, engineSignal: null, ...seen });
}
