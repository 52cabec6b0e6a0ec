import { messageOf, MIB, type Cause, type Execution, type OutputData } from "../contract";
import { EngineError } from "../engine/engine-error";
import { finish, type Ending } from "../monitor/ending";
import type { EngineConnection } from "../monitor/engine-connection";
import type { SandboxRegistry } from "../monitor/sandbox-registry";
import type { Policy } from "../policy/policy";
import type { Recorder } from "../store/recorder";
import type { Recording } from "../store/recording";
import { isStorageFailure, storageFull } from "../store/storage-error";
import { collectAfter } from "../util/collect-garbage";
import { deferred } from "../util/deferred";
import type { Logger } from "../util/logger";
import { supervise } from "./supervise";
import type { Place } from "./engine-queue";
import type { FoundImage, ImageFinder } from "./image-finder";
import { ChannelClosed } from "./holder-channel";
import { fileCapCause, keepFiles, type Delivered } from "./keep-files";
import type { ProgramCommand } from "./launcher";
import type { PreparedRequest } from "./prepare-request";
import { sandboxInput } from "./sandbox-input";
import type { Pool } from "./pool";
import { RunFailure } from "../engine/run-failure";
import type { PreparedSandbox } from "./prepared-sandbox";
import { fileInfo } from "./sandbox-file";
import { SandboxLease } from "./sandbox-lease";
import { Stopper } from "./stopper";
import { verifiedSandbox } from "./verified-sandbox";
import type { HoldWorkspace, WorkspaceHold, WorkspaceTurn } from "./workspace-turn";

/** Files of more than this go in and out of only a few sandboxes at a time, since they pass through memory. */
const LARGE_FILES_BYTES = MIB;
const ENGINE_LOST: Cause = { code: "engine-lost", message: "The engine stopped answering." };

export interface ManagedExecutionDeps {
  connection: EngineConnection;
  sandboxes: SandboxRegistry;
  images: ImageFinder;
  /** The image, if the engine had it when the request came. */
  image: Promise<FoundImage | null>;
  place: Place;
  pool: Pool;
  usePool: boolean;
  recorder: Recorder;
  policy: Policy;
  holdWorkspace: HoldWorkspace;
  log: Logger;
}

/** One managed execution, from its place in the queue until its container is gone. */
export class ManagedExecution {
  readonly stopper = new Stopper();
  private readonly result = deferred<Execution | null>();
  /** The result once it is stored, or null if that has to be read back. It rejects if it cannot be stored yet. */
  readonly stored = this.result.promise;
  /** Resolves once nothing is left of it on the engine. */
  readonly gone: Promise<void>;
  private readonly output = { stdout: "", stderr: "" };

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
    const { workspace: name } = recording.execution.request;
    await using _input = this.prepared.input;
    using _engineWatch = stopper.stopWhen(deps.connection.signal, { outcome: "error", cause: ENGINE_LOST });
    try {
      using workspace = name === null ? null : await deps.holdWorkspace(recording, name, stopper.signal);
      using _slot = await deps.place.takeSlot(stopper.signal);
      await using lease = new SandboxLease(deps.pool, deps.usePool);
      await this.conclude(await this.run(lease, workspace).catch((error: unknown) => this.endingOf(error)));
      // The next step need not wait for this one's sandbox to be removed.
      workspace?.[Symbol.dispose]();
    } catch (error) {
      await this.conclude(this.endingOf(error));
    }
  }

  private async run(lease: SandboxLease, workspace: WorkspaceHold | null): Promise<Ending> {
    const { recording, stopper, prepared, deps } = this;
    const onProgress = (summary: string): void => recording.noteProgress(summary);
    const { connection, sandboxes, images } = deps;
    const image = deps.image.then(
      (found) => found ?? images.pull(prepared.image, { onProgress, signal: stopper.signal }),
    );
    const { sandbox, unmet } = await verifiedSandbox(
      { engine: connection.engine, recording, stopper, lease },
      await stopper.unlessStopped(image),
    );
    if (unmet) return { outcome: "refused", ...unmet };
    this.noteWaivers();

    try {
      const turn = (await workspace?.read()) ?? null;
      const { launch, delivered } = await this.deliver(sandbox, turn);
      lease.markUsed();
      const onOutput = ({ stream, text }: OutputData): void => void (this.output[stream] += text);
      const ending = await supervise({ connection, sandboxes, recording, sandbox, stopper, launch, onOutput });
      using _transfer = await this.takeTransfer();
      const collected = await keepFiles({ recording, sandbox, delivered, turn, outcome: ending.outcome }, deps.policy);
      return { ...ending, cause: ending.cause ?? fileCapCause(collected, recording.execution.request.limits.tmpfs) };
    } finally {
      // A program that had to be stopped is answered for only once it is certainly gone.
      if (stopper.reason) await sandbox.remove();
    }
  }

  /** A function of its own, so that the files' contents are out of memory while the program runs. */
  private async deliver(
    sandbox: PreparedSandbox,
    turn: WorkspaceTurn | null,
  ): Promise<{ launch: ProgramCommand; delivered: Delivered }> {
    const { prepared, recording, stopper } = this;
    using _transfer = await this.takeTransfer();
    const { files, code, launch } = await stopper.unlessStopped(sandboxInput(prepared, recording, turn, sandbox));
    await stopper.unlessStopped(sandbox.holder.deliver(files));
    return { launch, delivered: { files: files.map(fileInfo), codePath: code?.path ?? null } };
  }

  private async takeTransfer(): Promise<Disposable | null> {
    const bytes = this.prepared.input.files.reduce((sum, { content }) => sum + content.sizeBytes, 0);
    if (bytes <= LARGE_FILES_BYTES) return null;
    const turn = await this.deps.place.takeTransfer();
    return {
      [Symbol.dispose]: () =>
        void setImmediate(() => {
          collectAfter(bytes);
          turn[Symbol.dispose]();
        }),
    };
  }

  private async conclude(ending: Ending): Promise<void> {
    const { recording, deps } = this;
    using _place = deps.place;
    finish(recording, ending, this.stopper.reason?.by);
    await deps.recorder.flush([recording]).then(() => this.result.resolve(this.execution()), this.result.reject);
  }

  private noteWaivers(): void {
    const { request, verdicts, caller } = this.recording.execution;
    const limits = request.allowUnenforced.filter((name) =>
      verdicts.some(({ limit, status }) => limit === name && (status === "not-enforced" || status === "unverified")),
    );
    if (limits.length > 0) this.recording.addEvent({ type: "waived", data: { limits, by: caller ?? "" } });
  }

  /** What the store now holds, without the cost of reading it back. */
  private execution(): Execution | null {
    const { execution } = this.recording;
    const { repeated } = this.prepared.input;
    return repeated && { ...execution, request: { ...execution.request, ...repeated }, ...this.output };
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
