import { setTimeout as sleep } from "node:timers/promises";
import { type EventBody, type OutputData } from "../contract";
import type { Ending } from "../monitor/ending";
import type { Connected } from "../monitor/engine-link";
import { outcomeOf } from "../monitor/outcome";
import { OutputLog } from "../monitor/output-log";
import { WatchedSandbox } from "../monitor/watched-sandbox";
import type { Recording } from "../store/recording";
import { within } from "../util/within";
import type { Launch } from "./launcher";
import { unmetLimits } from "./refusal";
import type { Sandbox } from "./sandbox";
import type { Stopper } from "./stopper";

/** So that a program of under a second has a curve. */
const FAST_SAMPLES = { everyMs: 100, forMs: 5000 };
/** A program can starve the holder. If it has not been stopped by then, the whole container is killed. */
const BACKSTOP_MS = { host: 500, inside: 2000 };
/** After a program has ended by itself there is no hurry, and its files are worth waiting for. */
const SWEEP_MS = 10_000;
const EXIT_POLL_MS = 20;
/** How long the engine may take to report an OOM, after it has reported the end of the container. */
const OOM_REPORT_MS = 300;
/** An end that is seen this soon after a pause of limitproof's own happened at some unknown time in that pause. */
const JUST_RESUMED_MS = 500;

export interface Attendance extends Connected {
  recording: Recording;
  sandbox: Sandbox;
  stopper: Stopper;
  launch: Launch;
  onOutput: (output: OutputData) => void;
}

/** Null if the engine no longer knows. Closing its output does not end a program on every engine. */
async function exitCodeOf({ launcher, holder }: Sandbox): Promise<number | null> {
  await launcher.ended;
  holder.tick();
  for (;;) {
    const state = await launcher.exec.inspect().catch(() => null);
    if (!state?.Running) return state?.ExitCode ?? null;
    await sleep(EXIT_POLL_MS);
  }
}

/** Releases the code into a verified sandbox, and stays with it until it has ended and its totals are read. */
export async function attend(attendance: Attendance): Promise<Ending> {
  const { session, collector, recording, sandbox, stopper, launch } = attendance;
  const { holder, launcher, source, verifier } = sandbox;
  const { request } = recording.execution;
  const baseline = await source.counters();
  const { swept } = await holder.watch(launcher.pid, request.timeoutMs ?? 0);
  stopper.signal.throwIfAborted();

  const addEvent = (event: EventBody, at?: number): void => {
    recording.addEvent(event, at);
    if (event.type === "output") attendance.onOutput(event.data);
  };
  const output = new OutputLog({ addEvent }, request.maxOutputBytes ?? 0, () =>
    stopper.stop({ outcome: "output-limit" }),
  );
  const releasedAt = performance.now();
  const startedAt = new Date().toISOString();
  source.markReleased();
  launcher.release(launch, (stream, bytes) => output.write(stream, bytes));
  recording.update({ state: "running", startedAt, summary: "Running" });

  const stop = (by: string): Promise<void> => Promise.resolve(stopper.stop({ outcome: "killed", by }));
  const watched = new WatchedSandbox({ session, recording, verifier, kernel: source, baseline, stop });
  if (baseline) watched.gauges.record({ kernel: baseline });
  watched.changed.on(() => {
    const lost = unmetLimits(recording.execution.verdicts, request, ["not-enforced"]);
    if (lost) stopper.stop({ outcome: "limit-lost", ...lost });
  });
  collector.add(watched);
  const deadline = setTimeout(() => stopper.stop({ outcome: "timed-out" }), request.timeoutMs ?? 0);
  const fastSamples = setInterval(() => {
    if (source.from === "host" && performance.now() - releasedAt < FAST_SAMPLES.forMs) void watched.gauges.measure();
    else clearInterval(fastSamples);
  }, FAST_SAMPLES.everyMs);

  try {
    const endOfOutput = launcher.ended.then(() => ({ atMs: performance.now(), at: Date.now() }));
    const exited = exitCodeOf(sandbox);
    await Promise.race([exited, stopper.stopped]);
    const { reason } = stopper;
    const stoppedAt = Date.now();
    clearTimeout(deadline);
    if (reason) holder.stop();
    // Once the holder has killed the program, output that is still on its way is no reason to lose the files.
    const stopped =
      !reason ||
      (await within(
        BACKSTOP_MS[source.from],
        swept.catch(() => null),
      ));
    const settled =
      stopped &&
      (await within(
        SWEEP_MS,
        Promise.all([exited, swept]).catch(() => null),
      ));
    const end = launcher.hasEnded ? await endOfOutput : { atMs: performance.now(), at: Date.now() };
    clearInterval(fastSamples);

    const containerLost = holder.channel.isClosed;
    const last = !containerLost && (settled || source.from === "host") ? await source.counters() : null;
    // A limit that was lost in the last second would otherwise go unseen.
    if (settled) await watched.verify();
    else if (!containerLost) await sandbox.remove();
    if (containerLost && !reason) {
      await within(BACKSTOP_MS.inside, watched.endReported.promise);
      await sleep(OOM_REPORT_MS);
      await watched.recount();
    }
    watched.close(last);
    output.end();

    const exitCode = (await within(BACKSTOP_MS.inside, exited)) ?? null;
    const sweep = await within(
      0,
      swept.catch(() => undefined),
    );
    const stop = reason ?? (sweep?.expired ? { outcome: "timed-out" as const } : null);
    const unseen = Math.abs(end.at - watched.resumedAt) < JUST_RESUMED_MS;
    const wallMs = sweep?.expired ? sweep.afterMs : unseen ? null : Math.round(end.atMs - releasedAt);
    const seen = watched.exitFacts(wallMs, end.at);
    const ending = outcomeOf({
      ...seen,
      kind: "managed",
      exitCode,
      stop,
      // If the container was still there, any signal is from limitproof's own removal of it.
      engineSignal: containerLost ? seen.engineSignal : null,
      containerLost,
      outputCut: output.truncated,
    });
    if (stop?.outcome === ending.outcome) {
      recording.addEvent({ type: "stop", data: { reason: stop.outcome, by: reason?.by ?? null } }, stoppedAt);
    }
    recording.update({ exitCode, truncated: output.truncated, usage: ending.usage });
    // An engine that has gone also leaves a program with no exit code, and then this throws.
    if (!stop && ending.cause && ending.outcome !== "oom-killed") await session.engine.ping(BACKSTOP_MS.inside);
    return ending;
  } finally {
    clearTimeout(deadline);
    clearInterval(fastSamples);
    watched.close();
    collector.remove(watched);
  }
}
