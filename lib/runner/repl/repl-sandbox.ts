import { addAbortListener } from "node:events";
import { formatBytes, formatDuration, messageOf, type ExecutionSummary } from "../../contract";
import type { Egress } from "../../egress/egress";
import type { OutputListener } from "../../engine/process";
import { RunFailure } from "../../engine/run-failure";
import type { LiveSandbox } from "../../monitor/live-sandbox";
import type { Stop } from "../../monitor/outcome";
import type { FolderEntries } from "../../store/folder-entry";
import { deferred } from "../../util/deferred";
import { within } from "../../util/timeout";
import { WorkingFolder } from "../folder/working-folder";
import { UNHEARD_MS, type Sweep } from "../holder";
import { ChannelClosed, HolderChannel } from "../holder-channel";
import { interpreterFor } from "../interpreter";
import type { PreparedSandbox } from "../prepared-sandbox";
import { environmentFor } from "../program";
import type { RunContext } from "../run-context";
import type { Stopper } from "../stopper";
import { BACKSTOP_MS, watchSandbox } from "../watched-sandbox";
import { Driver } from "./driver";

/** Long enough for an emulated host under load. */
const READY_MS = 60_000;
/** It takes requests as the holder does, and outlasts the interrupt of a step. */
const FILES_SHELL = `trap '' INT; _newline='\n'; while IFS= read -r request; do eval "$request"; done`;

/** Why a stop cost the interpreter, as `lostBecause` says it. */
export function lossBy({ outcome, by, cause }: Stop): string {
  if (outcome === "killed" && by) return `${by} ended the REPL.`;
  return outcome === "interrupted" ? "limitproof stopped." : (cause?.message ?? "Its sandbox was stopped.");
}

export const UNHEARD = `Its sandbox ended itself, having heard nothing from limitproof for ${formatDuration(UNHEARD_MS)}.`;

function lossBetweenSteps(sweep: Sweep | null): string {
  if (!sweep) return "Its container was stopped.";
  return sweep.expired ? UNHEARD : "The interpreter ended between steps, or was killed for memory.";
}

/** One interpreter in its sandbox, from its first step until it is lost. It is watched all that time. */
export class ReplSandbox {
  readonly folder: WorkingFolder;
  readonly startedAt = new Date();
  /** What its first step recorded of it. */
  readonly first: ExecutionSummary;
  steps = 0;
  /** The workspace as the folder last matched it. */
  synced: FolderEntries = new Map();
  /** Set once it can take no more steps. */
  lostBecause: string | null = null;
  /** The stopper of the step that is using it. That step removes a sandbox which is lost under it. */
  user: Stopper | null = null;
  egress: Egress | null = null;
  live!: LiveSandbox & Disposable;
  driver!: Driver;
  /** Set once the interpreter and all that it started are gone, to null if the container went with them. */
  sweep: Sweep | null | undefined;
  private onSwept = (): void => {};
  private readonly removal = deferred();
  /** Resolves once the container is gone. */
  readonly removed = this.removal.promise;
  private readonly cleanups: Disposable[] = [];
  private filesShell: HolderChannel | undefined;
  private stray: Parameters<OutputListener>[] = [];
  private strayBytes = 0;

  constructor(
    readonly sandbox: PreparedSandbox,
    { recording, turn, spoolFolder }: RunContext,
  ) {
    this.first = recording.execution;
    this.folder = new WorkingFolder({
      shell: () => this.openFilesShell(),
      launcher: sandbox.launcher,
      live: true,
      isStored: turn !== null,
      spoolFolder,
    });
  }

  /** Releases the driver into the verified sandbox, and resolves once it takes steps. */
  async start(context: RunContext): Promise<void> {
    const { prepared, connection, stopper } = context;
    const { sandbox } = this;
    const { holder, launcher, source } = sandbox;
    const { limits, image } = this.first.request;
    const { language } = prepared;
    const interpreter = await interpreterFor({ language, code: "", image }, sandbox);
    this.egress = await stopper.unlessStopped(context.gateway.open(sandbox, limits.network));
    const env = environmentFor(limits, this.egress?.environment(prepared.env) ?? prepared.env);
    const swept = (await holder.watchWhileHeard(launcher.pid)).swept.catch(() => null);
    source.markReleased();
    this.driver = new Driver(launcher, { language, interpreter, env }, (...output) => this.keepStray(...output));
    this.live = watchSandbox(context, sandbox, this.startedAt.toISOString(), (reason) => this.stop(reason));
    const onEngineLost = (): void => void this.lose("The engine stopped answering.");
    this.cleanups.push(this.live, addAbortListener(connection.signal, onEngineLost));
    void launcher.ended.then(() => holder.tick());
    void swept.then((sweep) => {
      // The shell that moves files went with the interpreter, though its connection may not show that yet.
      [this.sweep, this.filesShell] = [sweep, undefined];
      this.onSwept();
      if (!this.user) this.release();
    });

    const ready = Promise.race([this.driver.ready.then(() => true), swept.then(() => false)]);
    if (await stopper.unlessStopped(within(READY_MS, ready))) return;
    const said = Buffer.concat(this.stray.map(([, bytes]) => bytes))
      .toString()
      .trim()
      .slice(-500);
    throw new RunFailure(
      "interpreter-failed",
      `The interpreter did not start, perhaps for want of memory or PIDs. ${said}`.trim(),
    );
  }

  /** What was printed since the last step, by its threads and background processes. */
  takeStrayOutput(): Parameters<OutputListener>[] {
    this.strayBytes = 0;
    return this.stray.splice(0);
  }

  /** Ends it, and any step that is using it, for this reason. */
  stop(reason: Stop): Promise<void> {
    this.user?.stop(reason);
    return this.lose(lossBy(reason));
  }

  /** The first cause stands. Resolves once the container is gone. */
  lose(because: string): Promise<void> {
    this.lostBecause ??= because;
    if (!this.user) this.remove();
    else {
      // The step still needs the container, for its totals and files, but nothing in it may hold that up.
      this.sandbox.holder.stop();
      const backstop = (): unknown => this.sweep === undefined && this.sandbox.remove();
      this.cleanups.push(setTimeout(backstop, BACKSTOP_MS.inside));
    }
    return this.removed;
  }

  /** Call when a step is done with it. */
  release(): void {
    this.user = null;
    if (this.sweep !== undefined) this.lostBecause ??= lossBetweenSteps(this.sweep);
    if (this.lostBecause) this.remove();
  }

  /** For one step at a time. To race `swept` itself would keep every step's memory until the REPL ends. */
  untilSwept(): Promise<void> {
    return new Promise((resolve) => (this.sweep === undefined ? (this.onSwept = resolve) : resolve()));
  }

  private remove(): void {
    for (const cleanup of this.cleanups.splice(0)) cleanup[Symbol.dispose]();
    void this.egress?.[Symbol.asyncDispose]();
    void this.sandbox.remove().then(this.removal.resolve);
  }

  private keepStray(...[stream, bytes]: Parameters<OutputListener>): void {
    const most = this.first.request.maxOutputBytes ?? 0;
    if ((this.strayBytes += bytes.length) <= most) this.stray.push([stream, bytes]);
    else void this.lose(`It printed over ${formatBytes(most)} between steps.`);
  }

  private async openFilesShell(): Promise<HolderChannel> {
    if (this.filesShell?.isClosed === false) return this.filesShell;
    const process = await this.sandbox.exec(["sh", "-c", FILES_SHELL]).catch((error: unknown) => {
      throw new ChannelClosed(messageOf(error));
    });
    return (this.filesShell = new HolderChannel(process));
  }
}
