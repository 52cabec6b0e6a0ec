import { assuranceOf, type EventBody, type ExecutionEvent, type ExecutionSummary, type Sample } from "../contract";
import { Signal } from "../util/signal";

export interface ArtifactContent {
  path: string;
  content: Uint8Array;
}

/** What a recording holds that the database does not have yet. */
export interface Unwritten {
  document: ExecutionSummary | null;
  events: ExecutionEvent[];
  samples: Sample[];
  artifacts: ArtifactContent[];
}

/** While the disk is full, older samples give way so that memory stays bounded. */
const MAX_UNWRITTEN_SAMPLES = 600;

const nothing = (): Unwritten => ({ document: null, events: [], samples: [], artifacts: [] });

function assess(execution: ExecutionSummary): Pick<ExecutionSummary, "assurance" | "flagged"> {
  const flagged = execution.verdicts.some((verdict) => verdict.flagged || verdict.everNotEnforced);
  if (execution.startedAt === null)
    return { flagged, assurance: execution.state === "finished" ? "not-run" : "pending" };
  return { flagged, assurance: assuranceOf(execution.verdicts, execution.request.allowUnenforced) };
}

/** One unfinished execution. Changes gather here, and the Recorder writes them. */
export class Recording {
  /** `urgent` is false for a sample, which can wait for a fuller chunk. */
  readonly changed = new Signal<{ urgent: boolean }>();
  private unwritten = nothing();

  constructor(
    private current: ExecutionSummary,
    private lastEventSeq = 0,
    public lastChunkSeq = 0,
  ) {}

  get execution(): ExecutionSummary {
    return this.current;
  }

  update(patch: Partial<ExecutionSummary>): void {
    const next = { ...this.current, ...patch };
    this.unwritten.document = this.current = { ...next, ...assess(next) };
    this.changed.emit({ urgent: true });
  }

  addEvent(body: EventBody, at = Date.now()): void {
    const { startedAt } = this.current;
    const offsetMs = startedAt === null ? 0 : Math.max(0, at - Date.parse(startedAt));
    this.unwritten.events.push({ seq: ++this.lastEventSeq, offsetMs, ...body });
    this.changed.emit({ urgent: true });
  }

  addSample(sample: Sample): void {
    if (this.unwritten.samples.push(sample) > MAX_UNWRITTEN_SAMPLES) this.unwritten.samples.shift();
    this.changed.emit({ urgent: false });
  }

  addArtifacts(artifacts: ArtifactContent[]): void {
    this.unwritten.artifacts.push(...artifacts);
  }

  /** Hands over what is unwritten, or null if nothing is. After a failed write, `restore` takes it back. */
  take(): Unwritten | null {
    const taken = this.unwritten;
    if (!taken.document && taken.events.length + taken.samples.length + taken.artifacts.length === 0) return null;
    this.unwritten = nothing();
    return taken;
  }

  restore(taken: Unwritten): void {
    const since = this.unwritten;
    this.unwritten = {
      document: since.document ?? taken.document,
      events: [...taken.events, ...since.events],
      samples: [...taken.samples, ...since.samples].slice(-MAX_UNWRITTEN_SAMPLES),
      artifacts: [...taken.artifacts, ...since.artifacts],
    };
  }
}
