import { setTimeout as sleep } from "node:timers/promises";
import { fix, type EventBody, type OutputData } from "../contract";
import { KILLED_EXIT_CODE, type Ending } from "../monitor/ending";
import type { Connected } from "../monitor/engine-link";
import { OutputLog } from "../monitor/output-log";
import { WatchedSandbox } from "../monitor/watched-sandbox";
import type { Recording } from "../store/recording";
import { within } from "../util/within";
import type { Launch } from "./launcher";
import { unmetLimits } from "./refusal";
import { RunFailure } from "./run-failure";
import type { Sandbox } from "./sandbox";
import type { Stopper } from "./stopper";

/** So that a program of under a second has a curve. */
const FAST_SAMPLES = { everyMs: 100, forMs: 5000 };
/** A program can starve the holder. If it has not been stopped by then, the whole container is killed. */
const BACKSTOP_MS = { host: 500, inside: 2000 };
/** After a program has ended by itself there is no hurry, and its files are worth waiting for. */
const SWEEP_MS = 10_000;
const EXIT_POLL_MS = 20;
/** For the engine's word on why a sandbox vanished. */
const NEWS_MS = 300;
/** What gVisor gives for a program when its own kernel has died under it. */
const RUNTIME_LOST_EXIT_CODE = 128;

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
    let endedAt: number | undefined;
    void launcher.ended.then(() => (endedAt = performance.now()));
    const exited = exitCodeOf(sandbox);
    await Promise.race([exited, stopper.stopped]);
    const { reason } = stopper;
    clearTimeout(deadline);
    if (reason) {
      recording.addEvent({ type: "stop", data: { reason: reason.outcome, by: reason.by ?? null } });
      holder.stop();
    }
    const settled = await within(
      reason ? BACKSTOP_MS[source.from] : SWEEP_MS,
      Promise.all([exited, swept]).catch(() => null),
    );
    const wallMs = Math.round((endedAt ?? performance.now()) - releasedAt);
    clearInterval(fastSamples);

    const holderLives = !holder.channel.isClosed;
    const last = holderLives && (settled || source.from === "host") ? await source.counters() : null;
    // A limit that was lost in the last second would otherwise go unseen.
    if (settled) await watched.verify();
    else if (holderLives) await sandbox.remove();
    if (!holderLives && !reason) await sleep(NEWS_MS);
    watched.close(last);
    output.end();

    const exitCode = (await within(BACKSTOP_MS.inside, exited)) ?? null;
    const oomKills = watched.sawOom && !holderLives ? watched.usage.oomKills || 1 : watched.usage.oomKills;
    // With the cgroup gone, the last sample is not the total.
    const totals = last || source.from === "inside" ? {} : { cpuMs: null, throttledMs: null };
    const common = { exitCode, truncated: output.truncated, usage: { ...watched.usage, ...totals, wallMs, oomKills } };
    recording.update(common);
    const runtimeLost = exitCode === RUNTIME_LOST_EXIT_CODE && !holderLives;
    const signal = exitCode === null || exitCode === KILLED_EXIT_CODE || runtimeLost ? "SIGKILL" : null;

    if (reason) return { outcome: reason.outcome, cause: reason.cause ?? null, fix: reason.fix ?? null, signal };
    if (signal && oomKills) return { outcome: "oom-killed", exitCode: KILLED_EXIT_CODE, signal };
    if (output.truncated) return { outcome: "output-limit" };
    if (exitCode !== null && (holderLives || !signal)) return { outcome: "exited" };
    await session.engine.ping(BACKSTOP_MS.inside);
    if (holderLives) throw new RunFailure("engine-error", "The engine did not say how the program ended.");
    if (runtimeLost && (await within(BACKSTOP_MS.inside, watched.end.promise)) !== "kill") {
      throw new RunFailure(
        "runtime-failed",
        "The sandbox's runtime died under the program. gVisor does so at the PID limit, which counts its own threads.",
        fix("Start fewer processes, or raise limits.pids."),
      );
    }
    return {
      outcome: "killed",
      signal,
      cause: { code: "sandbox-removed", message: "Its container was stopped through the engine." },
    };
  } finally {
    clearTimeout(deadline);
    clearInterval(fastSamples);
    watched.close();
    collector.remove(watched);
  }
}
