import { setTimeout as sleep } from "node:timers/promises";
import type { EventBody, OutputData } from "../contract";
import type { Ending } from "../monitor/ending";
import type { EngineConnection } from "../monitor/engine-connection";
import { ExecutionWatch } from "../monitor/execution-watch";
import { LiveSandbox } from "../monitor/live-sandbox";
import { outcomeOf, type Stop } from "../monitor/outcome";
import { OutputLog } from "../monitor/output-log";
import type { SandboxRegistry } from "../monitor/sandbox-registry";
import type { Recording } from "../store/recording";
import { within } from "../util/timeout";
import type { Sweep } from "./holder";
import type { ProgramCommand } from "./launcher";
import type { PreparedSandbox } from "./prepared-sandbox";
import { unmetLimits } from "./refusal";
import type { Stopper } from "./stopper";

/** So that a program of under a second has a curve. */
const FAST_SAMPLES = { everyMs: 100, forMs: 5000 };
/** A program can starve the holder. If it has not been stopped by then, the whole container is killed. */
const BACKSTOP_MS = { host: 500, inside: 2000 };
/** After a program has ended by itself there is no hurry, and its files are worth waiting for. */
const SWEEP_MS = 10_000;
/** How long the engine may take to report an OOM, after it has reported the end of the container. */
const OOM_REPORT_MS = 300;
/** An end that is seen this soon after a pause of limitproof's own happened at some unknown time in that pause. */
const JUST_RESUMED_MS = 500;

export interface SuperviseOptions {
  connection: EngineConnection;
  sandboxes: SandboxRegistry;
  recording: Recording;
  sandbox: PreparedSandbox;
  stopper: Stopper;
  launch: ProgramCommand;
  onOutput: (output: OutputData) => void;
}

/** How a program's run went, as far as its own process and the holder show. */
interface ProgramEnd {
  /** Why limitproof stopped it, and when. */
  reason: Stop | null;
  stoppedAt: number;
  /** The program and all that it started are gone, and the holder has said so. */
  settled: boolean;
  /** When its output ended, by the monotonic clock and by the wall clock. */
  atMs: number;
  at: number;
}

/** Releases the code into a verified sandbox, and stays with it until it has ended and its totals are read. */
export async function supervise(options: SuperviseOptions): Promise<Ending> {
  const { connection, recording, sandbox, stopper } = options;
  const { holder, launcher, source } = sandbox;
  const { timeoutMs, maxOutputBytes } = recording.execution.request;
  const baseline = await source.counters();
  const { swept } = await holder.watch(launcher.pid, timeoutMs ?? 0);
  stopper.signal.throwIfAborted();

  const addEvent = (event: EventBody, at?: number): void => {
    recording.addEvent(event, at);
    if (event.type === "output") options.onOutput(event.data);
  };
  const output = new OutputLog({ addEvent }, maxOutputBytes ?? 0, () => stopper.stop({ outcome: "output-limit" }));
  const [releasedAt, startedAt] = [performance.now(), new Date().toISOString()];
  source.markReleased();
  launcher.release(options.launch, (stream, bytes) => output.write(stream, bytes));
  recording.start(startedAt);

  const live = liveSandboxOf(options, startedAt);
  using watch = new ExecutionWatch(live, recording, baseline);
  if (baseline) live.gauges.record({ kernel: baseline });
  using _listing = list(options.sandboxes, live);
  // Closing its output does not end a program on every engine, so the engine is asked too.
  const exited = launcher.ended.then(() => (holder.tick(), launcher.process.exitCode()));
  let sweep: Sweep | undefined;
  const sweeping = swept.then((result) => (sweep = result));
  sweeping.catch(() => {});
  const end = await programEnd(options, live, exited, sweeping);

  const containerLost = holder.channel.isClosed;
  const last = !containerLost && (end.settled || source.from === "host") ? await source.counters() : null;
  // A limit that was lost in the last second would otherwise go unseen.
  if (end.settled) await live.verify();
  else if (!containerLost) await sandbox.remove();
  if (containerLost && !end.reason) {
    await within(BACKSTOP_MS.inside, watch.endReported);
    await sleep(OOM_REPORT_MS);
    await live.recount();
  }
  live.noteAwake();
  watch.expectLastReading();
  if (last) live.gauges.record({ kernel: last });
  live.close();
  output.end();

  const exitCode = (await within(BACKSTOP_MS.inside, exited)) ?? null;
  const stop = end.reason ?? (sweep?.expired ? { outcome: "timed-out" as const } : null);
  const unseen = Math.abs(end.at - watch.resumedAt) < JUST_RESUMED_MS;
  const seen = watch.exitFacts(
    sweep?.expired ? sweep.afterMs : unseen ? null : Math.round(end.atMs - releasedAt),
    end.at,
  );
  // If the container was still there, any signal is from limitproof's own removal of it.
  const engineSignal = containerLost ? seen.engineSignal : null;
  const { truncated } = output;
  const ending = outcomeOf({
    ...seen,
    kind: "managed",
    exitCode,
    stop,
    engineSignal,
    containerLost,
    outputCut: truncated,
  });
  if (stop?.outcome === ending.outcome) {
    recording.addEvent({ type: "stop", data: { reason: stop.outcome, by: end.reason?.by ?? null } }, end.stoppedAt);
  }
  recording.noteExit({ exitCode, truncated, usage: ending.usage });
  // An engine that has gone also leaves a program with no exit code, and then this throws.
  if (!stop && ending.cause && ending.outcome !== "oom-killed") await connection.engine.ping(BACKSTOP_MS.inside);
  return ending;
}

/** The sandbox as the monitor watches it. Losing a required limit stops its program. */
function liveSandboxOf({ connection, recording, sandbox, stopper }: SuperviseOptions, startedAt: string): LiveSandbox {
  const { request, engine, caller, verdicts } = recording.execution;
  const { id: containerId, name, host, runtime } = sandbox.record;
  const id = connection.engine.sandboxIdOf(containerId);
  return new LiveSandbox(connection, {
    identity: { id, containerId, name, image: request.image, engine, host, kind: "managed", caller, startedAt },
    runtime,
    limits: request.limits,
    verdicts,
    verifier: sandbox.verifier,
    kernel: sandbox.source,
    stop: (by) => Promise.resolve(stopper.stop({ outcome: "killed", by })),
  }).on("verdicts", (now) => {
    const lost = unmetLimits(now, request, ["not-enforced"]);
    if (lost) stopper.stop({ outcome: "limit-lost", ...lost });
  });
}

function list(sandboxes: SandboxRegistry, live: LiveSandbox): Disposable {
  sandboxes.add(live);
  return {
    [Symbol.dispose]() {
      live.close();
      sandboxes.remove(live);
    },
  };
}

/** Waits until the program ends or must be stopped, and then for the holder to kill whatever is left. */
async function programEnd(
  { recording, sandbox: { holder, launcher, source }, stopper }: SuperviseOptions,
  live: LiveSandbox,
  exited: Promise<unknown>,
  swept: Promise<Sweep>,
): Promise<ProgramEnd> {
  const now = (): Pick<ProgramEnd, "atMs" | "at"> => ({ atMs: performance.now(), at: Date.now() });
  const [endOfOutput, fastUntil] = [launcher.ended.then(now), performance.now() + FAST_SAMPLES.forMs];
  using deadline = setTimeout(() => stopper.stop({ outcome: "timed-out" }), recording.execution.request.timeoutMs ?? 0);
  using fastSamples = setInterval(() => {
    if (source.from === "host" && performance.now() < fastUntil) void live.gauges.measureKernel();
    else clearInterval(fastSamples);
  }, FAST_SAMPLES.everyMs);

  await Promise.race([exited, stopper.stopped]);
  const [{ reason }, stoppedAt] = [stopper, Date.now()];
  clearTimeout(deadline);
  if (reason) holder.stop();
  // Once the holder has killed the program, output that is still on its way is no reason to lose the files.
  const stopped = !reason || (await within(BACKSTOP_MS[source.from], swept).catch(() => null));
  const settled = stopped && (await within(SWEEP_MS, Promise.all([exited, swept])).catch(() => null));
  return { reason, stoppedAt, settled: Boolean(settled), ...(launcher.hasEnded ? await endOfOutput : now()) };
}
