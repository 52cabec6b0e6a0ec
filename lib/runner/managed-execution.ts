import { messageOf, outputsOf, plural, type Cause, type EventBody, type Execution } from "../contract";
import { EngineError } from "../engine/engine-error";
import { RunFailure } from "../engine/run-failure";
import { finish, type Ending } from "../monitor/ending";
import type { Recorder } from "../store/recorder";
import type { Recording } from "../store/recording";
import { isStorageFailure, storageFull } from "../store/storage-error";
import { deferred } from "../util/deferred";
import type { Logger } from "../util/logger";
import { withRoom } from "./folder/room";
import { ChannelClosed } from "./holder-channel";
import type { FoundImage, ImageFinder } from "./image-finder";
import { runOnce } from "./one-shot";
import type { Pool, Wanted } from "./pool";
import type { PreparedRequest } from "./prepare-request";
import { noteWaivers } from "./refusal";
import type { ReplTicket } from "./repl/repl";
import type { RunContext } from "./run-context";
import { SandboxLease } from "./sandbox-lease";
import { Stopper } from "./stopper";
import { verifiedSandbox, type Verified } from "./verified-sandbox";
import { fitsWaitingPython, startWaitingPython } from "./waiting-python";
import type { HoldWorkspace, WorkspaceHold, WorkspaceTurn } from "./workspace-turn";

/** A step's record names its workspace's files up to this many. More would make each page of history slow. */
const LISTED_FILES = 1000;
const ENGINE_LOST: Cause = { code: "engine-lost", message: "The engine stopped answering." };

export interface ManagedExecutionDeps extends Pick<
  RunContext,
  "connection" | "sandboxes" | "gateway" | "policy" | "spoolFolder" | "place"
> {
  images: ImageFinder;
  /** The image, if the engine had it when the request came. Null if the engine has not been asked. */
  image: Promise<FoundImage | null> | null;
  pool: Pool;
  usePool: boolean;
  host: string | undefined;
  recorder: Recorder;
  holdWorkspace: HoldWorkspace;
  /** For a step of a REPL. */
  ticket: ReplTicket | null;
  log: Logger;
}

/** One managed execution, from its place in the queue until its result is stored and its own sandbox is gone. */
export class ManagedExecution {
  readonly stopper = new Stopper();
  private readonly result = deferred<Execution | null>();
  /** The result once it is stored, or null if that has to be read back. It rejects if it cannot be stored yet. */
  readonly stored = this.result.promise;
  /** Resolves once nothing is left of it on the engine. */
  readonly gone: Promise<void>;
  private readonly outputs: EventBody[] = [];

  constructor(
    private readonly recording: Recording,
    private readonly prepared: PreparedRequest,
    private readonly deps: ManagedExecutionDeps,
  ) {
    this.gone = this.live();
  }

  get stdinBytes(): number {
    return this.prepared.input.stdin.sizeBytes;
  }

  private async live(): Promise<void> {
    const { recording, stopper, deps } = this;
    const name = recording.execution.request.workspace;
    using _input = this.prepared.input;
    using ticket = deps.ticket;
    using _engineWatch = stopper.stopWhen(deps.connection.signal, { outcome: "error", cause: ENGINE_LOST });
    try {
      await ticket?.takeTurn(stopper);
      using workspace = name === null ? null : await deps.holdWorkspace(recording, name, stopper.signal);
      using _slot = await deps.place.takeSlot(stopper.signal);
      await using lease = new SandboxLease(deps.pool, deps.usePool ? this.wanted() : null);
      await this.conclude(await this.run(lease, workspace).catch((error: unknown) => this.endingOf(error)));
      // The next step need not wait for this one's sandbox to be removed.
      workspace?.[Symbol.dispose]();
      ticket?.[Symbol.dispose]();
    } catch (error) {
      await this.conclude(this.endingOf(error));
    }
  }

  private wanted(): Omit<Wanted, "tag"> {
    const { caller, request } = this.recording.execution;
    if (request.workspace !== null && !this.deps.ticket) return { workspace: `${caller}/${request.workspace}` };
    return fitsWaitingPython(this.prepared)
      ? { headStart: (sandbox) => startWaitingPython(sandbox, request.limits) }
      : {};
  }

  private async run(lease: SandboxLease, workspace: WorkspaceHold | null): Promise<Ending> {
    const { recording, stopper, prepared, deps } = this;
    const turn = (await workspace?.open(prepared.input.files)) ?? null;
    if (turn) this.noteInputs(turn);
    const addOutput = (event: EventBody, at?: number): void => {
      recording.addEvent(event, at);
      this.outputs.push(event);
    };
    const newSandbox = (): Promise<Verified> => this.newSandbox(lease, turn);
    const context = { ...deps, recording, prepared, stopper, lease, turn, newSandbox, addOutput };
    return deps.ticket ? deps.ticket.run(context) : runOnce(context);
  }

  private async newSandbox(lease: SandboxLease, turn: WorkspaceTurn | null): Promise<Verified> {
    const { recording, stopper, prepared, deps } = this;
    const { limits } = recording.execution.request;
    if (turn) recording.resolveRequest(withRoom(limits, turn.entries, prepared.sizesFolder, deps.policy));
    const onProgress = (summary: string): void => recording.noteProgress(summary);
    const image = (deps.image ?? deps.images.find(prepared.image)).then(
      (found) => found ?? deps.images.pull(prepared.image, { onProgress, signal: stopper.signal }),
    );
    const verified = await verifiedSandbox(
      { connection: deps.connection, host: deps.host, recording, stopper, lease },
      await stopper.unlessStopped(image),
    );
    if (!verified.unmet) noteWaivers(recording);
    return verified;
  }

  private noteInputs({ entries }: WorkspaceTurn): void {
    const files = [...entries.values()].filter(({ type }) => type === "file");
    if (files.length <= LISTED_FILES) {
      const listed = files.map(({ path, sizeBytes, content }) => ({ path, sizeBytes, sha256: content }));
      return this.recording.resolveRequest({ files: listed });
    }
    const message = `It started with ${plural(files.length, "file")} in its workspace. Only those that it sent are listed.`;
    this.recording.addEvent({ type: "notice", data: { code: "files-not-listed", message } });
  }

  private async conclude(ending: Ending): Promise<void> {
    const { recording, deps } = this;
    using _place = deps.place;
    deps.ticket?.noteState(recording);
    finish(recording, ending, this.stopper.reason?.by);
    await deps.recorder.flush([recording]).then(() => this.result.resolve(this.execution()), this.result.reject);
  }

  /** What the store now holds, without the cost of reading it back. */
  private execution(): Execution | null {
    const { execution } = this.recording;
    const { repeated } = this.prepared.input;
    return repeated && { ...execution, request: { ...execution.request, ...repeated }, ...outputsOf(this.outputs) };
  }

  private endingOf(error: unknown): Ending {
    const { reason } = this.stopper;
    const failed = (code: string, message: string): Ending => ({
      outcome: "error",
      cause: { code, message: message.trim() },
    });
    if (reason) return { outcome: reason.outcome, cause: reason.cause ?? null };
    if (error instanceof RunFailure) return { outcome: "error", cause: error.cause, fix: error.fix };
    if (error instanceof EngineError && error.statusCode === null) return { outcome: "error", cause: ENGINE_LOST };
    if (error instanceof EngineError) return failed("engine-error", error.message);
    if (error instanceof ChannelClosed) {
      return failed("sandbox-failed", `The sandbox ended before the code was in it. ${error.message}`);
    }
    if (isStorageFailure(error)) return failed("storage-full", storageFull().message);
    this.deps.log.error({ err: error, executionId: this.recording.execution.id }, "an execution failed");
    return failed("internal", messageOf(error));
  }
}
