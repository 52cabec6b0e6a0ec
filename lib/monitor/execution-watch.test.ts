import { EventEmitter } from "node:events";
import { describe, expect, it } from "vitest";
import { NO_LIMITS, type Verdict } from "../contract";
import { parseCounters, type Counters } from "../kernel/counters";
import { judge } from "../limits/fixtures/judged";
import { newExecution } from "../store/fixtures/scratch-store";
import { Recording } from "../store/recording";
import { ExecutionWatch } from "./execution-watch";
import { isNewlyFlagged, verdictChanges, withHistory } from "./verdict-changes";

const pids = (status: Verdict["status"], more: Partial<Verdict> = {}): Verdict[] => {
  const failed = status === "not-enforced";
  return [{ ...judge("pids", null, new Map()), status, flagged: failed, everNotEnforced: failed, ...more }];
};
const counters = (figures: Partial<Counters>): Counters => ({ ...parseCounters(2, () => null, 0), ...figures });

describe("a verdict", () => {
  it.each<[string, Verdict[], Verdict[], { sticky: boolean; newlyFlagged: boolean; events: number }]>([
    ["that is the first", [], pids("enforced"), { sticky: false, newlyFlagged: false, events: 0 }],
    [
      "that is only reworded",
      pids("enforced"),
      pids("enforced", { summary: "New." }),
      { sticky: false, newlyFlagged: false, events: 0 },
    ],
    ["that is lost", pids("enforced"), pids("not-enforced"), { sticky: true, newlyFlagged: true, events: 1 }],
    ["that stays lost", pids("not-enforced"), pids("not-enforced"), { sticky: true, newlyFlagged: false, events: 0 }],
    ["that is mended", pids("not-enforced"), pids("enforced"), { sticky: true, newlyFlagged: false, events: 1 }],
    [
      "that is no longer expected",
      pids("not-set", { flagged: true }),
      pids("not-set"),
      { sticky: true, newlyFlagged: false, events: 1 },
    ],
  ])("%s", (_name, earlier, fresh, expected) => {
    expect({
      sticky: withHistory(earlier, fresh)[0]!.everNotEnforced,
      newlyFlagged: isNewlyFlagged(earlier, fresh),
      events: verdictChanges(earlier, fresh).length,
    }).toEqual(expected);
  });
});

describe("an execution in a sandbox", () => {
  const newSandbox = () =>
    Object.assign(new EventEmitter(), {
      executionIds: new Set<string>(),
      verdicts: pids("enforced"),
      limits: NO_LIMITS,
    });
  const newRecording = () =>
    new Recording(
      newExecution("", { state: "running", startedAt: new Date().toISOString() }, { limits: NO_LIMITS }).execution,
    );

  it("has only its own usage and events, when another came before it", () => {
    const [sandbox, first, second] = [newSandbox(), newRecording(), newRecording()];
    {
      using _watch = new ExecutionWatch(sandbox, first, counters({ cpuMs: 10 }));
      sandbox.emit("measured", { kernel: counters({ cpuMs: 110 }) }, null);
    }
    using _watch = new ExecutionWatch(sandbox, second, counters({ cpuMs: 110 }));
    sandbox.emit("measured", { kernel: counters({ cpuMs: 130 }) }, null);
    sandbox.emit("verdicts", pids("not-enforced"));

    expect([first, second].map(({ execution }) => [execution.usage.cpuMs, execution.flagged])).toEqual([
      [100, false],
      [20, true],
    ]);
    expect([...sandbox.executionIds]).toEqual([second.execution.id]);
    expect(second.take()?.events.map(({ type }) => type)).toEqual(["verdict"]);
  });

  it.each([
    [15, 15],
    [9, 9],
    [1, null],
  ])("takes signal %i through the engine as the reason for its end: %s", (signal, expected) => {
    const sandbox = newSandbox();
    using watch = new ExecutionWatch(sandbox, newRecording(), null);
    sandbox.emit("reported", { type: "signalled", signal });
    expect(watch.exitFacts(1, Date.now()).engineSignal).toBe(expected);
  });
});
