import type { Ending } from "../monitor/ending";
import { ExecutionWatch } from "../monitor/execution-watch";
import type { LiveSandbox } from "../monitor/live-sandbox";
import { outcomeOf, type Stop } from "../monitor/outcome";
import { OutputLog } from "../monitor/output-log";
import { within } from "../util/timeout";
import type { Holder, Sweep } from "./holder";
import type { ProgramCommand } from "./launcher";
import type { PreparedSandbox } from "./prepared-sandbox";
import type { RunContext } from "./run-context";
import { awaitReports, BACKSTOP_MS, sampleFast, watchSandbox } from "./watched-sandbox";

/** After a program has ended by itself there is no hurry, and its files are worth waiting for. */
const SWEEP_MS = 10_000;
/** An end that is seen this soon after a pause of limitproof's own happened at some unknown time in that pause. */
const JUST_RESUMED_MS = 500;
/** Input of more than a pipe holds is still being fed, by a process that is not the program's, if it was not all read. */
const PIPE_BYTES = 65_536;

/** How a program's run went, as far as its own process and the holder show. */
interface ProgramEnd {
  /** Why limitproof stopped it, and when. */
  reason: Stop | null;
  stoppedAt: number;
  /** The holder has killed all that it can, and has said so. */
  settled: boolean;
  /** When its output ended, by the monotonic clock and by the wall clock. */
  atMs: number;
  at: number;
}

/** Releases the code into a verified sandbox, and stays with it until it has ended and its totals are read. */
export async function supervise(
  context: RunContext,
  sandbox: PreparedSandbox,
  launch: ProgramCommand,
): Promise<Ending> {
  const { connection, recording, stopper, addOutput: addEvent } = context;
  const { holder, launcher, source } = sandbox;
  const { timeoutMs, maxOutputBytes } = recording.execution.request;
  const baseline = await source.counters();
  const startWatch = (): ReturnType<Holder["watch"]> => holder.watch(launcher.pid, timeoutMs ?? 0, launcher.waitsFor);
  // The holder watches before the code runs. To an interpreter that waits, it gives the code as its watch begins.
  const watching = launcher.waitsFor === null ? await startWatch() : null;
  stopper.signal.throwIfAborted();

  const output = new OutputLog({ addEvent }, maxOutputBytes ?? 0, () => stopper.stop({ outcome: "output-limit" }));
  const [releasedAt, startedAt] = [performance.now(), new Date().toISOString()];
  source.markReleased();
  const swept = watching?.swept ?? startWatch().then((begun) => begun.swept);
  recording.start(startedAt);
  launcher.release(launch, (stream, bytes) => output.write(stream, bytes));

  using live = watchSandbox(context, sandbox, startedAt, (reason) => stopper.stop(reason));
  using watch = new ExecutionWatch(live, recording, baseline);
  if (baseline) live.gauges.record({ kernel: baseline });
  // Closing its output does not end a program on every engine, so the engine is asked too.
  const exited = launcher.ended.then(() => (holder.tick(), launcher.process.exitCode()));
  let sweep: Sweep | undefined;
  const sweeping = swept.then((result) => (sweep = result));
  sweeping.catch(() => {});
  const end = await programEnd(context, sandbox, live, exited, sweeping);

  const containerLost = holder.channel.isClosed;
  const last = !containerLost && (end.settled || source.from === "host") ? await source.counters() : null;
  // A limit that was lost in the last second would otherwise go unseen.
  if (end.settled) await live.verify();
  else if (!containerLost) await sandbox.remove();
  if (containerLost && !end.reason) await awaitReports(live, watch);
  live.noteAwake();
  watch.expectLastReading();
  if (last) live.gauges.record({ kernel: last });
  live.close();
  output.close();

  const exitCode = sweep?.survived ? null : ((await within(BACKSTOP_MS.inside, exited)) ?? null);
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
  const leftovers = (sweep?.leftovers ?? 0) - Number(launch.stdin.sizeBytes > PIPE_BYTES);
  const leftoverProcesses = ending.outcome === "exited" ? Math.max(0, leftovers) : 0;
  recording.noteExit({ exitCode, truncated, usage: ending.usage, leftoverProcesses });
  // An engine that has gone also leaves a program with no exit code, and then this throws.
  if (!stop && ending.cause && ending.outcome !== "oom-killed") await connection.engine.ping(BACKSTOP_MS.inside);
  return ending;
}

/** Waits until the program ends or must be stopped, and then for the holder to kill whatever is left. */
async function programEnd(
  { recording, stopper }: RunContext,
  sandbox: PreparedSandbox,
  live: LiveSandbox,
  exited: Promise<unknown>,
  swept: Promise<Sweep>,
): Promise<ProgramEnd> {
  const now = (): Pick<ProgramEnd, "atMs" | "at"> => ({ atMs: performance.now(), at: Date.now() });
  const { holder, launcher, source } = sandbox;
  const endOfOutput = launcher.ended.then(now);
  using deadline = setTimeout(() => stopper.stop({ outcome: "timed-out" }), recording.execution.request.timeoutMs ?? 0);
  using _samples = sampleFast(live, sandbox);

  await Promise.race([exited, stopper.stopped]);
  const [{ reason }, stoppedAt] = [stopper, Date.now()];
  clearTimeout(deadline);
  if (reason) holder.stop();
  // Once the holder has killed the program, output that is still on its way is no reason to lose the files.
  const stopped = !reason || (await within(BACKSTOP_MS[source.from], swept).catch(() => null));
  const isGone = swept.then(async ({ survived }) => survived || exited.then(() => true));
  isGone.catch(() => {});
  const settled = stopped && (await within(SWEEP_MS, isGone).catch(() => null));
  return { reason, stoppedAt, settled: Boolean(settled), ...(launcher.hasEnded ? await endOfOutput : now()) };
}
