import type { Ending } from "../../monitor/ending";
import { ExecutionWatch } from "../../monitor/execution-watch";
import { KILLED_EXIT_CODE, outcomeOf, type Stop } from "../../monitor/outcome";
import { OutputLog } from "../../monitor/output-log";
import { within } from "../../util/timeout";
import type { RunContext } from "../run-context";
import { awaitReports, BACKSTOP_MS, sampleFast } from "../watched-sandbox";
import type { Step, StepEnd } from "./driver";
import { lossBy, UNHEARD, type ReplSandbox } from "./repl-sandbox";

/** An interpreter has this long to answer an interrupt, which is repeated since code can catch one. */
const INTERRUPT = { everyMs: 300, forMs: 2000 };
const INTERRUPTIBLE: Stop["outcome"][] = ["timed-out", "killed", "output-limit"];

/** Waits for the step's end, and interrupts it if it must stop. Undefined if the interpreter gave no answer. */
async function stepEnd(
  { recording, stopper }: RunContext,
  repl: ReplSandbox,
  done: Promise<StepEnd>,
): Promise<StepEnd | undefined> {
  const { holder } = repl.sandbox;
  const ended = Promise.race([done, repl.untilSwept().then(() => undefined)]);
  using deadline = setTimeout(() => stopper.stop({ outcome: "timed-out" }), recording.execution.request.timeoutMs ?? 0);
  using _samples = sampleFast(repl.live, repl.sandbox);
  const end = await Promise.race([ended, stopper.stopped.then(() => undefined)]);
  clearTimeout(deadline);
  if (end || !stopper.reason || repl.lostBecause || !INTERRUPTIBLE.includes(stopper.reason.outcome)) return end;
  holder.interrupt();
  using _again = setInterval(() => holder.interrupt(), INTERRUPT.everyMs);
  return await within(INTERRUPT.forMs, ended);
}

function lossOf(ending: Ending, stop: Stop | null, { sweep }: ReplSandbox): string {
  if (sweep?.expired) return UNHEARD;
  if (ending.outcome === "oom-killed") return "The interpreter was killed when memory ran out.";
  if (stop && INTERRUPTIBLE.includes(stop.outcome))
    return "The interpreter did not answer an interrupt, so it was killed.";
  return ending.outcome === "exited"
    ? "The interpreter itself exited."
    : lossBy({ ...stop, outcome: ending.outcome, cause: ending.cause ?? undefined });
}

/** Gives a step to a verified REPL, and stays with it until it has ended and its totals are read. */
export async function superviseStep(context: RunContext, repl: ReplSandbox, step: Step): Promise<Ending> {
  const { recording, stopper, addOutput: addEvent } = context;
  const { live, driver, sandbox } = repl;
  const { holder, launcher, source } = sandbox;
  const baseline = await source.counters();
  stopper.signal.throwIfAborted();

  recording.noteRepl({
    name: "",
    lostBecause: null,
    ...recording.execution.repl,
    step: (repl.steps = step.step),
    stateKept: false,
  });
  const maxBytes = recording.execution.request.maxOutputBytes ?? 0;
  const output = new OutputLog({ addEvent }, maxBytes, () => stopper.stop({ outcome: "output-limit" }));
  const onOutput = output.write.bind(output);
  const releasedAt = performance.now();
  recording.start(new Date().toISOString());
  for (const stray of repl.takeStrayOutput()) onOutput(...stray);
  // Output is gathered for a moment, and a value or an error must not overtake it.
  const done = driver.run(step, { onOutput, onEvent: (event) => (output.flush(), addEvent(event)) });
  using watch = new ExecutionWatch(live, recording, baseline);
  if (baseline) live.gauges.record({ kernel: baseline });
  let stoppedAt = 0;
  void stopper.stopped.then(() => (stoppedAt = Date.now()));

  const answer = await stepEnd(context, repl, done);
  const [{ reason }, wallMs] = [stopper, Math.round(performance.now() - releasedAt)];
  if (!answer) {
    holder.stop();
    await within(BACKSTOP_MS.inside, repl.untilSwept());
  }
  const [starved, containerLost] = [!answer && repl.sweep === undefined, repl.sweep === null];
  const last = containerLost || (starved && source.from !== "host") ? null : await source.counters();
  // The listing is the sandbox's work, and so can go on while its limits are read. Its cost is not in the totals.
  if (answer) await repl.folder.startListing();
  if (starved) await sandbox.remove();
  // A limit that was lost in the last second would otherwise go unseen.
  else if (!containerLost) await live.verify();
  else if (!reason) await awaitReports(live, watch);
  const exited = answer ? null : launcher.ended.then(() => launcher.process.exitCode());
  const exitCode = answer?.exitCode ?? (await within(BACKSTOP_MS.inside, Promise.resolve(exited))) ?? null;
  driver.abandonStep();
  live.noteAwake();
  watch.expectLastReading();
  if (last) live.gauges.record({ kernel: last });
  output.close();

  // A deadline that is noticed late, as after a laptop's sleep, finds a step that had ended in time.
  const stop = reason?.outcome === "timed-out" && answer?.interrupted === false ? null : reason;
  const seen = watch.exitFacts(wallMs, Date.now());
  const { truncated } = output;
  const ending = outcomeOf({
    ...seen,
    kind: "managed",
    exitCode: stop ? KILLED_EXIT_CODE : exitCode,
    stop: stop ?? (repl.sweep?.expired ? { outcome: "interrupted" } : null),
    engineSignal: containerLost ? seen.engineSignal : null,
    containerLost,
    outputCut: truncated,
  });
  if (stop) recording.addEvent({ type: "stop", data: { reason: stop.outcome, by: stop.by ?? null } }, stoppedAt);
  if (!answer) repl.lostBecause ??= lossOf(ending, stop, repl);
  const interrupted = stop && answer ? { exitCode, signal: "SIGINT" } : {};
  recording.noteExit({ exitCode, truncated, usage: ending.usage });
  return { ...ending, ...interrupted };
}
