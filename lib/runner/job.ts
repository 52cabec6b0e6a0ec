import { messageOf, type Cause } from "../contract";
import { EngineError } from "../engine/engine-error";
import { finish, type Ending } from "../monitor/ending";
import type { Connected } from "../monitor/engine-link";
import { sandboxIdOf } from "../monitor/observed";
import type { Policy } from "../policy/policy";
import type { Recorder } from "../store/recorder";
import type { Recording } from "../store/recording";
import { deferred } from "../util/deferred";
import type { Logger } from "../util/logger";
import { chooseArtifacts } from "./artifacts";
import { attend } from "./attend";
import { collect } from "./collect";
import { findImage } from "./find-image";
import { ChannelClosed } from "./holder-channel";
import { scratchShortage, type Order } from "./order";
import type { Pool } from "./pool";
import { environmentFor, programFor } from "./program";
import { unmetLimits } from "./refusal";
import { RunFailure } from "./run-failure";
import type { Sandbox } from "./sandbox";
import { fileInfo, type SandboxFile } from "./sandbox-file";
import type { Slots } from "./slots";
import { Stopper } from "./stopper";
import type { OpenWorkspace, WorkspaceTurn } from "./workspace-turn";

/** Making a sandbox takes most of a core, which a short program should not have to share. */
const REFILL_AFTER_MS = 150;
const ENGINE_LOST: Cause = { code: "engine-lost", message: "The engine stopped answering." };

export interface JobDeps extends Connected {
  slots: Slots;
  pool: Pool;
  /** False makes a sandbox for this job alone. */
  usePool: boolean;
  recorder: Recorder;
  policy: Policy;
  openWorkspace: OpenWorkspace;
  log: Logger;
}

/** One managed execution, from its place in the queue until its container is gone. */
export class Job {
  readonly stopper = new Stopper();
  private readonly result = deferred();
  /** Resolves once the result is stored, and rejects if it cannot be yet. */
  readonly stored = this.result.promise;
  /** Resolves once nothing is left of it on the engine. */
  readonly gone: Promise<void>;
  private sandbox: Sandbox | null = null;
  private turn: WorkspaceTurn | null = null;
  private freeSlot = (): void => {};
  private refill = (): void => {};
  private refillTimer: NodeJS.Timeout | undefined;
  private abandoned: Promise<unknown> = Promise.resolve();

  constructor(
    readonly recording: Recording,
    private readonly order: Order,
    private readonly deps: JobDeps,
  ) {
    this.gone = this.live();
  }

  private async live(): Promise<void> {
    const { session, recorder } = this.deps;
    const onEngineLost = (): void => this.stopper.stop({ outcome: "error", cause: ENGINE_LOST });
    if (session.signal.aborted) onEngineLost();
    session.signal.addEventListener("abort", onEngineLost);
    const ending = await this.run().catch((error: unknown) => this.endingOf(error));
    session.signal.removeEventListener("abort", onEngineLost);

    // A program that had to be stopped is answered for only once it is certainly gone.
    if (this.stopper.reason) await this.sandbox?.remove();
    finish(this.recording, ending, this.stopper.reason?.by);
    await recorder.flush([this.recording]).then(this.result.resolve, this.result.reject);
    this.turn?.close();
    // The answer goes out first.
    await new Promise(setImmediate);
    clearTimeout(this.refillTimer);
    this.refill();
    await Promise.all([this.sandbox?.remove(), this.abandoned]);
    this.freeSlot();
  }

  private async run(): Promise<Ending> {
    const { recording, stopper, order, deps } = this;
    const { request, caller } = recording.execution;
    if (request.workspace !== null) {
      this.turn = await stopper.unlessStopped(deps.openWorkspace(caller ?? "", request.workspace), (turn) =>
        turn.close(),
      );
    }
    this.freeSlot = await stopper.unlessStopped(deps.slots.take(), (free) => free());

    const sandbox = await this.verifiedSandbox();
    const { verdicts } = recording.execution;
    const unmet = unmetLimits(verdicts, request, ["not-enforced", "unverified"]);
    if (unmet) return { outcome: "refused", ...unmet };
    const waived = request.allowUnenforced.filter((name) =>
      verdicts.some(({ limit, status }) => limit === name && (status === "not-enforced" || status === "unverified")),
    );
    if (waived.length > 0) recording.addEvent({ type: "waived", data: { limits: waived, by: caller ?? "" } });

    const files = this.inputFiles();
    const { code, language, env, stdin, stdinEncoding } = order.request;
    const program =
      code === undefined
        ? null
        : programFor({ language, code, image: recording.execution.request.image }, files, sandbox.launcher);
    const delivered = program ? [program.file, ...files] : files;
    const shortage = scratchShortage(
      delivered.map(({ content }) => content.length),
      request.limits.tmpfs,
    );
    if (shortage) throw new RunFailure("scratch-full", `With the workspace's, ${shortage}.`);
    await stopper.unlessStopped(sandbox.holder.deliver(delivered));

    const argv = program?.argv ?? request.command ?? [];
    const launch = { argv, env: environmentFor(request.limits, env), stdin: Buffer.from(stdin, stdinEncoding) };
    this.refillTimer = setTimeout(() => this.refill(), REFILL_AFTER_MS);
    const ending = await attend({ ...deps, recording, sandbox, stopper, launch });
    await this.keepFiles(sandbox, delivered, program?.file, ending);
    return ending;
  }

  /** Its verdicts are read now, however long it has waited. */
  private async verifiedSandbox(): Promise<Sandbox> {
    const { recording, stopper, order } = this;
    const { session, pool, usePool } = this.deps;
    const { request } = recording.execution;
    const wish = { name: request.image, byDefault: order.request.image === undefined };
    const found = findImage(session.engine, wish, (summary) => recording.update({ summary }), stopper.signal);
    const { name, image } = await stopper.unlessStopped(found);
    const plan = { image, limits: request.limits, runtime: request.runtime };

    const hold = (made: Promise<Sandbox>): Promise<Sandbox> => {
      // If a stop comes first, the sandbox still has to go.
      this.abandoned = made.then((sandbox) => this.stopper.reason && sandbox.remove()).catch(() => {});
      return stopper.unlessStopped(made).then((sandbox) => (this.sandbox = sandbox));
    };
    const read = async ({ verifier, source }: Sandbox): Promise<boolean> => {
      verifier.set("kernel", await stopper.unlessStopped(source.evidenceAtRelease()));
      return unmetLimits(verifier.verdicts(), request, ["not-enforced", "unverified"]) === null;
    };

    const taken = usePool ? pool.take(plan, name) : null;
    let sandbox = await hold(taken?.then((each) => each.sandbox) ?? pool.make(plan));
    const { pooled = false, refill } = (await taken) ?? {};
    let holds = await read(sandbox).catch((error: unknown) =>
      pooled && !stopper.reason ? false : Promise.reject(error as Error),
    );
    if (pooled && !holds) {
      const message = "A warm sandbox no longer held its limits, so it was removed unused and a new one was made.";
      recording.addEvent({ type: "notice", data: { code: "warm-sandbox-discarded", message } });
      await sandbox.remove();
      holds = await read((sandbox = await hold(pool.make(plan))));
    }
    if (holds && refill) {
      this.refill = () => {
        this.refill = () => {};
        refill();
      };
    }

    const { containerId, verifier } = sandbox;
    const identity = {
      sandboxId: sandboxIdOf(containerId),
      containerId,
      containerName: sandbox.name,
      imageId: image.Id,
    };
    recording.update({ ...identity, request: { ...request, image: name }, verdicts: verifier.verdicts() });
    return sandbox;
  }

  /** The request's files, over those of its workspace. */
  private inputFiles(): SandboxFile[] {
    const { files } = this.order;
    const replaced = ({ path }: SandboxFile): boolean =>
      files.some((file) => `${path}/`.startsWith(`${file.path}/`) || file.path.startsWith(`${path}/`));
    const all = [...(this.turn?.files.filter((file) => !replaced(file)) ?? []), ...files];
    if (this.turn)
      this.recording.update({ request: { ...this.recording.execution.request, files: all.map(fileInfo) } });
    return all;
  }

  private async keepFiles(
    sandbox: Sandbox,
    delivered: SandboxFile[],
    code: SandboxFile | undefined,
    { outcome }: Ending,
  ): Promise<void> {
    const { recording, turn } = this;
    const { artifacts: caps, workspaces } = this.deps.policy;
    const wanted = Math.max(caps.maxBytes, turn ? workspaces.maxBytes : 0);
    const deliveredBytes = delivered.reduce((sum, { content }) => sum + content.length, 0);
    const largest = Math.max(wanted, ...delivered.map(({ content }) => content.length));
    const collected = await collect(sandbox.holder.channel, largest, deliveredBytes + 3 * wanted);
    const { artifacts, omitted } = chooseArtifacts(collected, delivered, caps);
    recording.addArtifacts(artifacts);
    recording.update({ artifacts: artifacts.map(fileInfo), artifactsOmitted: omitted });
    if (!turn) return;

    const whole =
      outcome === "exited" && collected.complete && collected.skipped.every(({ why }) => why === "not-regular");
    const files = collected.files.filter(({ path, content }) => path !== code?.path || !content.equals(code.content));
    const kept = whole
      ? await turn.save(files)
      : {
          code: "workspace-unchanged",
          message:
            "This step was cut short, or not all of its files could be read, so the workspace keeps its earlier files.",
        };
    if (!kept) return;
    recording.update({ workspaceNotSaved: kept });
    recording.addEvent({ type: "notice", data: kept });
  }

  private endingOf(error: unknown): Ending {
    const { reason } = this.stopper;
    if (reason) return { outcome: reason.outcome, cause: reason.cause ?? null };
    if (error instanceof RunFailure) return { outcome: "error", cause: error.cause, fix: error.fix };
    const failed = (code: string, message: string): Ending => ({
      outcome: "error",
      cause: { code, message: message.trim() },
    });
    if (error instanceof ChannelClosed)
      return failed("sandbox-failed", `The sandbox ended before the code was in it. ${error.message}`);
    if (error instanceof EngineError) {
      return error.statusCode === null
        ? { outcome: "error", cause: ENGINE_LOST }
        : failed("engine-error", error.message);
    }
    this.deps.log.error({ err: error, executionId: this.recording.execution.id }, "an execution failed");
    return failed("internal", messageOf(error));
  }
}
