import { messageOf, type Cause, type Execution, type OutputData } from "../contract";
import { EngineError } from "../engine/engine-error";
import { finish, type Ending } from "../monitor/ending";
import type { Connected } from "../monitor/engine-link";
import type { Policy } from "../policy/policy";
import type { Recorder } from "../store/recorder";
import type { Recording } from "../store/recording";
import { deferred } from "../util/deferred";
import type { Logger } from "../util/logger";
import { attend } from "./attend";
import { pullImage, type FoundImage } from "./find-image";
import { ChannelClosed } from "./holder-channel";
import { keepFiles } from "./keep-files";
import type { Order } from "./order";
import { payloadFor } from "./payload";
import type { Pool } from "./pool";
import { RunFailure } from "./run-failure";
import type { Sandbox } from "./sandbox";
import type { Slots } from "./slots";
import { Stopper } from "./stopper";
import { verifiedSandbox } from "./verified-sandbox";
import type { OpenWorkspace, WorkspaceTurn } from "./workspace-turn";

/** Making a sandbox takes most of a core, which a short program should not have to share. */
const REFILL_AFTER_MS = 150;
/** Likewise, the caller gets its answer before the engine is put to work again. */
const TIDY_AFTER_MS = 10;
const ENGINE_LOST: Cause = { code: "engine-lost", message: "The engine stopped answering." };

export interface JobDeps extends Connected {
  /** The image, if the engine had it when the request came. */
  image: Promise<FoundImage | null>;
  slots: Slots;
  pool: Pool;
  usePool: boolean;
  recorder: Recorder;
  policy: Policy;
  openWorkspace: OpenWorkspace;
  log: Logger;
}

/** One managed execution, from its place in the queue until its container is gone. */
export class Job {
  readonly stopper = new Stopper();
  private readonly result = deferred<Execution>();
  /** The result once it is stored. It rejects if that cannot be done yet. */
  readonly stored = this.result.promise;
  /** Resolves once nothing is left of it on the engine. */
  readonly gone: Promise<void>;
  private readonly sandboxes: Promise<Sandbox>[] = [];
  private readonly output = { stdout: "", stderr: "" };
  /** The sandbox that the code went into. */
  private used: Sandbox | null = null;
  private turn: WorkspaceTurn | null = null;
  private freeSlot = (): void => {};
  private refill: (() => void) | undefined;

  constructor(
    private readonly recording: Recording,
    private readonly order: Order,
    private readonly deps: JobDeps,
  ) {
    this.gone = this.live();
  }

  private async live(): Promise<void> {
    const { recording, stopper } = this;
    const { session, recorder } = this.deps;
    const onEngineLost = (): void => stopper.stop({ outcome: "error", cause: ENGINE_LOST });
    if (session.signal.aborted) onEngineLost();
    session.signal.addEventListener("abort", onEngineLost);
    const ending = await this.run().catch((error: unknown) => this.endingOf(error));
    session.signal.removeEventListener("abort", onEngineLost);

    // A program that had to be stopped is answered for only once it is certainly gone.
    if (stopper.reason) await this.used?.remove();
    finish(recording, ending, stopper.reason?.by);
    await recorder.flush([recording]).then(() => this.result.resolve(this.execution()), this.result.reject);
    this.turn?.close();

    await new Promise((resolve) => setTimeout(resolve, TIDY_AFTER_MS));
    this.refillOnce();
    await Promise.allSettled(this.sandboxes.map(async (made) => (await made).retire()));
    this.freeSlot();
  }

  private async run(): Promise<Ending> {
    const { recording, stopper, order, deps } = this;
    const { request, caller } = recording.execution;
    if (request.workspace !== null) {
      const opened = deps.openWorkspace(caller ?? "", request.workspace);
      this.turn = await stopper.unlessStopped(opened, (turn) => turn.close());
    }
    this.freeSlot = await stopper.unlessStopped(deps.slots.take(), (free) => free());

    const onProgress = (summary: string): void => recording.update({ summary });
    const image = deps.image.then(
      (found) => found ?? pullImage(deps.session.engine, order.image, onProgress, stopper.signal),
    );
    const wish = { ...deps, recording, stopper, onSandbox: (made: Promise<Sandbox>) => void this.sandboxes.push(made) };
    const { sandbox, unmet, refill } = await verifiedSandbox(wish, await stopper.unlessStopped(image));
    if (unmet) return { outcome: "refused", ...unmet };
    [this.used, this.refill] = [sandbox, refill];
    this.noteWaivers();

    const payload = await stopper.unlessStopped(payloadFor(order, recording, this.turn, sandbox));
    await stopper.unlessStopped(sandbox.holder.deliver(payload.files));
    setTimeout(() => this.refillOnce(), REFILL_AFTER_MS);
    const onOutput = ({ stream, text }: OutputData): void => void (this.output[stream] += text);
    const ending = await attend({ ...deps, recording, sandbox, stopper, launch: payload.launch, onOutput });
    await keepFiles({ recording, sandbox, payload, turn: this.turn, outcome: ending.outcome }, deps.policy);
    return ending;
  }

  private noteWaivers(): void {
    const { request, verdicts, caller } = this.recording.execution;
    const limits = request.allowUnenforced.filter((name) =>
      verdicts.some(({ limit, status }) => limit === name && (status === "not-enforced" || status === "unverified")),
    );
    if (limits.length > 0) this.recording.addEvent({ type: "waived", data: { limits, by: caller ?? "" } });
  }

  private refillOnce(): void {
    this.refill?.();
    this.refill = undefined;
  }

  /** What the store now holds, without the cost of reading it back. */
  private execution(): Execution {
    const { execution } = this.recording;
    const { code = null, stdin, stdinEncoding } = this.order.request;
    const request = { ...execution.request, code, stdin, stdinEncoding: stdin === "" ? "utf8" : stdinEncoding };
    return { ...execution, request, ...this.output };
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
    this.deps.log.error({ err: error, executionId: this.recording.execution.id }, "an execution failed");
    return failed("internal", messageOf(error));
  }
}
