import { assuranceOf, NO_LIMITS, type ExecutionSummary } from "../contract";
import type { ContainerEvent, ContainerRecord } from "../engine/engine";
import { frameReader } from "../engine/frames";
import type { ContainerIdentity, Policy } from "../policy/policy";
import { blankExecution } from "../store/blank-execution";
import type { Recorder } from "../store/recorder";
import type { Recording } from "../store/recording";
import { within } from "../util/within";
import { finish, KILLED_EXIT_CODE } from "./ending";
import { firstReading, type FirstReading } from "./first-reading";
import { OutputLog } from "./output-log";
import type { Session } from "./session";
import { limitsIn, Verifier } from "./verifier";
import { EVIDENCE_LOST_MS, WatchedSandbox } from "./watched-sandbox";

const LOG_TAIL_MS = 1000;
const START_STAMP_MS = 2000;
const MAX_LABELS = 64;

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
export const eventTime = (event: ContainerEvent): Date => new Date(event.timeNano / 1e6);

/** Docker writes year 1 for a time that has not come. */
export function recordTime(text: string | undefined): string | null {
  return Date.parse(text ?? "") > 0 ? new Date(text ?? "").toISOString() : null;
}

/** The engine stamps a start once the program is already running, so its first lines can be older than that. */
function outputSince({ Created, State }: ContainerRecord): Date {
  const [started, finished] = [Date.parse(State.StartedAt), Date.parse(State.FinishedAt)];
  const earlierRunEnded = finished < started ? finished + 1 : started - START_STAMP_MS;
  return new Date(Math.max(Date.parse(Created), earlierRunEnded));
}

function identify(engine: string, { record, event, containerId }: Sighting): ContainerIdentity {
  const { name, image, ...attributes } = event?.Actor.Attributes ?? {};
  return {
    engine,
    name: record?.Name.replace(/^\//, "") ?? name ?? sandboxIdOf(containerId),
    image: record?.Config.Image ?? image ?? "unknown",
    labels: (record ? record.Config.Labels : attributes) ?? {},
  };
}

function observedRequest(
  { engine, image, labels }: ContainerIdentity,
  record: ContainerRecord | null,
): ExecutionSummary["request"] {
  return {
    language: null,
    command: record ? [record.Path, ...(record.Args ?? [])] : null,
    env: (record?.Config.Env ?? []).map((entry) => entry.split("=")[0] ?? ""),
    files: [],
    workspace: null,
    image,
    engine,
    profile: null,
    runtime: record?.HostConfig.Runtime ?? null,
    limits: NO_LIMITS,
    required: [],
    timeoutMs: null,
    maxOutputBytes: null,
    allowUnenforced: [],
    labels: Object.fromEntries(Object.entries(labels).slice(0, MAX_LABELS)),
  };
}

/** Someone else's container, from its start to its exit, as an execution. */
export class Observed {
  readonly watched: WatchedSandbox;
  /** Set when someone signalled it to end: an admin by name, or null through the engine. */
  killedBy: string | null | undefined;
  private readonly logs = new AbortController();
  private readonly correction?: NodeJS.Timeout;
  private logsEnded: Promise<void> = Promise.resolve();

  private constructor(
    private readonly session: Session,
    private readonly recording: Recording,
    verifier: Verifier,
    { kernel, ifItLivesOn }: FirstReading,
  ) {
    const stop = async (by: string): Promise<void> => {
      this.killedBy = by;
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
    const identity = identify(session.name, sighting);
    const expected = policy.expectedLimits(identity);
    const verifier = new Verifier(session, expected && { by: "expectation", limits: expected });
    if (record) verifier.setRecord(record);
    const reading = await firstReading(verifier, session, record);

    const verdicts = verifier.verdicts();
    const limits = limitsIn(verdicts, "recorded");
    const maxOutputBytes = policy.observedOutputBytes(identity) || null;
    const startedAt = recordTime(record?.State.StartedAt) ?? (event ? eventTime(event) : new Date()).toISOString();
    const execution: ExecutionSummary = {
      ...blankExecution("observed", { ...observedRequest(identity, record), limits, maxOutputBytes }),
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
    if (maxOutputBytes && record && !recording.execution.truncated) {
      const since = resumed ? new Date() : outputSince(record);
      observed.logsEnded = observed.keepOutput(record, since, maxOutputBytes);
    }
    return observed;
  }

  async end(exitCode: number | null, at: Date, record: ContainerRecord | null): Promise<void> {
    this.watched.close();
    await within(LOG_TAIL_MS, this.logsEnded);
    this.close();
    const sawOom = this.watched.sawOom || Boolean(record?.State.OOMKilled);
    finishObserved(this.recording, { exitCode, at, sawOom, killedBy: this.killedBy });
  }

  /** Stops watching, and leaves the execution unfinished. */
  close(): void {
    clearTimeout(this.correction);
    this.watched.close();
    this.logs.abort();
  }

  private async keepOutput(record: ContainerRecord, since: Date, maxBytes: number): Promise<void> {
    const output = new OutputLog(this.recording, maxBytes, () => {
      this.recording.update({ truncated: true });
      this.logs.abort();
    });
    const read = record.Config.Tty
      ? (bytes: Buffer) => output.write("stdout", bytes)
      : frameReader((stream, bytes) => stream !== "daemon" && output.write(stream, bytes));
    try {
      for await (const chunk of await this.session.engine.logs(record.Id, since, this.logs.signal)) read(chunk);
    } catch {
      const message = "Its output could not be read from the engine's log.";
      if (!this.logs.signal.aborted)
        this.recording.addEvent({ type: "notice", data: { code: "output-unreadable", message } });
    }
    output.end();
  }
}

export function finishObserved(
  recording: Recording,
  { exitCode, at, sawOom, killedBy }: { exitCode: number | null; at: Date; sawOom: boolean; killedBy?: string | null },
): void {
  const { usage, startedAt } = recording.execution;
  const oomKills = sawOom ? usage.oomKills || 1 : usage.oomKills;
  if (sawOom && !usage.oomKills) recording.addEvent({ type: "oom-kill", data: { count: 1 } }, at.getTime());
  // A service that handles `docker stop` and exits cleanly has exited; one that an admin stopped here was killed.
  const killed = typeof killedBy === "string" || (killedBy === null && (exitCode ?? 0) > 128);
  const outcome =
    exitCode === null
      ? "unknown"
      : killed
        ? "killed"
        : exitCode === KILLED_EXIT_CODE && oomKills
          ? "oom-killed"
          : "exited";
  const wallMs = exitCode === null ? null : Math.max(0, at.getTime() - Date.parse(startedAt ?? ""));
  const signal = outcome === "oom-killed" ? "SIGKILL" : null;
  finish(
    recording,
    { outcome, exitCode, signal, finishedAt: at.toISOString(), usage: { ...usage, wallMs, oomKills } },
    killedBy,
  );
}
