import { setTimeout as sleep } from "node:timers/promises";
import type { ExecutionWatch } from "../monitor/execution-watch";
import { LiveSandbox } from "../monitor/live-sandbox";
import { OOM_REPORT_MS } from "../monitor/oom-watch";
import type { Stop } from "../monitor/outcome";
import { within } from "../util/timeout";
import type { PreparedSandbox } from "./prepared-sandbox";
import { unmetLimits } from "./refusal";
import type { RunContext } from "./run-context";

/** So that a program of under a second has a curve. */
const FAST_SAMPLES = { everyMs: 100, forMs: 5000 };
/** A program can starve the holder. If it has not been stopped by then, the whole container is killed. */
export const BACKSTOP_MS = { host: 500, inside: 2000 };

/** A managed sandbox as the monitor watches it, listed until it is disposed of. Losing a required limit calls `stop`. */
export function watchSandbox(
  { connection, sandboxes, recording }: Pick<RunContext, "connection" | "sandboxes" | "recording">,
  sandbox: PreparedSandbox,
  startedAt: string,
  stop: (reason: Stop) => Promise<void> | void,
): LiveSandbox & Disposable {
  const { request, engine, caller, verdicts } = recording.execution;
  const { id: containerId, name, host, runtime } = sandbox.record;
  const id = connection.engine.sandboxIdOf(containerId);
  const live = new LiveSandbox(connection, {
    identity: { id, containerId, name, image: request.image, engine, host, kind: "managed", caller, startedAt },
    runtime,
    limits: request.limits,
    verdicts,
    verifier: sandbox.verifier,
    kernel: sandbox.source,
    stop: async (by) => stop({ outcome: "killed", by }),
  }).on("verdicts", (now) => {
    const lost = unmetLimits(now, request, ["not-enforced"]);
    if (lost) void stop({ outcome: "limit-lost", ...lost });
  });
  sandboxes.add(live);
  return Object.assign(live, {
    [Symbol.dispose]() {
      live.close();
      sandboxes.remove(live);
    },
  });
}

/** Samples more often for the first seconds of an execution, where that costs only a read of the host's files. */
export function sampleFast(live: LiveSandbox, { source }: PreparedSandbox): Disposable {
  const until = performance.now() + FAST_SAMPLES.forMs;
  const timer = setInterval(() => {
    if (source.from === "host" && performance.now() < until) void live.gauges.measureKernel();
    else clearInterval(timer);
  }, FAST_SAMPLES.everyMs);
  return timer;
}

/** After a container has ended under its program, waits for the engine to say why. */
export async function awaitReports(live: LiveSandbox, watch: ExecutionWatch): Promise<void> {
  await within(BACKSTOP_MS.inside, watch.endReported);
  await sleep(OOM_REPORT_MS);
  await live.recount();
}
