import { EventEmitter } from "node:events";
import {
  assuranceOf,
  everFailed,
  formatDuration,
  NO_USAGE,
  type EgressEntry,
  type EventBody,
  type ExecutionEvent,
  type ExecutionSummary,
  type ReplStep,
  type ResolvedRequest,
  type Sample,
} from "../contract";

export interface ArtifactContent {
  path: string;
  content: Uint8Array;
}

/** The parts of a request that are written once and kept out of the document. */
export interface NewExecution extends Pick<ResolvedRequest, "code" | "stdin" | "stdinEncoding"> {
  execution: ExecutionSummary;
  idempotency?: { key: string; digest: string };
}

/** What a recording holds that the database does not have yet. */
export interface Unwritten {
  /** Set until the execution itself has been inserted. */
  insert: NewExecution | null;
  document: ExecutionSummary | null;
  events: ExecutionEvent[];
  samples: Sample[];
  artifacts: ArtifactContent[];
}

/** While the disk is full, older samples give way so that memory stays bounded. */
const MAX_UNWRITTEN_SAMPLES = 600;
const OUTGROWN = 1.1;
const HURRY_EVERY_MS = 1000;

const nothing = (): Unwritten => ({ insert: null, document: null, events: [], samples: [], artifacts: [] });

type Assessed = Pick<ExecutionSummary, "verdicts" | "startedAt" | "state"> & {
  request: Pick<ResolvedRequest, "allowUnenforced">;
};

export function assess(execution: Assessed): Pick<ExecutionSummary, "assurance" | "flagged"> {
  const flagged = execution.verdicts.some(everFailed);
  if (execution.startedAt === null)
    return { flagged, assurance: execution.state === "finished" ? "not-run" : "pending" };
  return { flagged, assurance: assuranceOf(execution.verdicts, execution.request.allowUnenforced) };
}

type Some<K extends keyof ExecutionSummary> = Partial<Pick<ExecutionSummary, K>>;
type Placement = Pick<
  ExecutionSummary,
  "host" | "engineFacts" | "sandboxId" | "containerId" | "containerName" | "imageId" | "verdicts"
>;

/**
 * One unfinished execution. It changes only through the steps named here, which gather until the Recorder writes them.
 * A `changed` event is not `urgent` for a sample, which can wait for a fuller chunk.
 */
export class Recording extends EventEmitter<{ changed: [{ urgent: boolean }] }> {
  private unwritten = nothing();
  private amended = false;
  private storedUsage = NO_USAGE;
  private hurriedAtMs = 0;

  constructor(
    private current: ExecutionSummary,
    private lastEventSeq = 0,
    public lastChunkSeq = 0,
    private lastSampleAt = current.createdAt,
  ) {
    super();
    // Each open stream of an execution listens.
    this.setMaxListeners(0);
  }

  static toInsert(input: NewExecution): Recording {
    const recording = new Recording(input.execution);
    recording.unwritten.insert = input;
    return recording;
  }

  get execution(): ExecutionSummary {
    return this.current;
  }

  /** Says what a queued execution is waiting for. */
  noteProgress(summary: string): void {
    this.update({ summary });
  }

  /** Names the sandbox that it has been given. */
  place(placement: Placement): void {
    this.update(placement);
  }

  start(startedAt: string): void {
    this.update({ state: "running", startedAt, summary: "Running" });
  }

  /** Completes the request with what is learned only after it was accepted. */
  resolveRequest(
    parts: Partial<Pick<ResolvedRequest, "image" | "files" | "maxOutputBytes" | "limits" | "room">>,
  ): void {
    this.update({ request: { ...this.current.request, ...parts } });
  }

  noteSandbox(changes: Some<"containerName" | "verdicts">): void {
    this.update(changes);
  }

  noteFiles(changes: Some<"artifacts" | "artifactsOmitted" | "workspaceStatus" | "workspaceNotSaved">): void {
    this.update(changes);
  }

  noteRepl(repl: ReplStep): void {
    this.update({ repl });
  }

  noteEgress(egress: EgressEntry[]): void {
    this.update({ egress });
  }

  /** Keeps what is known of the program's end, even if a later step fails. */
  noteExit(changes: Some<"exitCode" | "truncated" | "usage" | "leftoverProcesses">): void {
    this.update(changes);
  }

  finish(
    ending: Some<
      "outcome" | "summary" | "cause" | "fix" | "signal" | "exitCode" | "usage" | "finishedAt" | "unwatchedMs"
    >,
  ): void {
    this.update({ finishedAt: new Date().toISOString(), ...ending, state: "finished" });
  }

  private update(patch: Partial<ExecutionSummary>): void {
    const next = { ...this.current, ...patch };
    this.unwritten.document = this.current = { ...next, ...assess(next) };
    this.amended = false;
    this.emit("changed", { urgent: true });
  }

  /**
   * Changes figures that move every second. They are stored when someone reads them, and whenever they have outgrown
   * the stored ones, so that the totals left by a crash agree with the chart.
   */
  amend({ usage }: Pick<ExecutionSummary, "usage">): void {
    this.current = { ...this.current, usage };
    this.amended = true;
    const grown = (name: "cpuMs" | "peakMemoryBytes" | "peakPids"): boolean =>
      (usage[name] ?? 0) > OUTGROWN * (this.storedUsage[name] ?? 0);
    if (!(grown("cpuMs") || grown("peakMemoryBytes") || grown("peakPids"))) return;
    this.includeAmendments();
    // A managed program is brief and has a caller who waits, so its totals do not wait for the next batch of samples.
    const due = this.current.kind === "managed" && (usage.wallMs ?? 0) - this.hurriedAtMs >= HURRY_EVERY_MS;
    if (due) this.hurriedAtMs = usage.wallMs ?? 0;
    this.emit("changed", { urgent: due });
  }

  /** Makes the next write include what was amended. */
  includeAmendments(): void {
    if (this.amended) this.unwritten.document = this.current;
    this.amended = false;
  }

  addEvent(body: EventBody, at = Date.now()): void {
    const { startedAt } = this.current;
    const offsetMs = startedAt === null ? 0 : Math.max(0, at - Date.parse(startedAt));
    this.unwritten.events.push({ seq: ++this.lastEventSeq, offsetMs, ...body });
    this.emit("changed", { urgent: true });
  }

  /** Counts time that no verdict covers: by default, all since its last sample. */
  addUnwatched(until: Date, since = Date.parse(this.lastSampleAt)): void {
    const unseenMs = Math.max(0, until.getTime() - since);
    this.lastSampleAt = until.toISOString();
    const message = `limitproof was not watching for up to ${formatDuration(unseenMs)} before this.`;
    if (unseenMs > 0) this.addEvent({ type: "notice", data: { code: "not-watched", message } }, until.getTime());
    this.update({ unwatchedMs: this.current.unwatchedMs + unseenMs });
  }

  addSample(sample: Sample): void {
    this.lastSampleAt = sample.at;
    if (this.unwritten.samples.push(sample) > MAX_UNWRITTEN_SAMPLES) this.unwritten.samples.shift();
    this.emit("changed", { urgent: false });
  }

  addArtifacts(artifacts: ArtifactContent[]): void {
    this.unwritten.artifacts.push(...artifacts);
  }

  /** Hands over what is unwritten, or null if nothing is. After a failed write, `restore` takes it back. */
  take(): Unwritten | null {
    const taken = this.unwritten;
    if (!taken.insert && !taken.document && taken.events.length + taken.samples.length + taken.artifacts.length === 0)
      return null;
    this.unwritten = nothing();
    this.storedUsage = taken.document?.usage ?? this.storedUsage;
    return taken;
  }

  restore(taken: Unwritten): void {
    const since = this.unwritten;
    this.unwritten = {
      insert: taken.insert,
      document: since.document ?? taken.document,
      events: [...taken.events, ...since.events],
      samples: [...taken.samples, ...since.samples].slice(-MAX_UNWRITTEN_SAMPLES),
      artifacts: [...taken.artifacts, ...since.artifacts],
    };
  }
}
