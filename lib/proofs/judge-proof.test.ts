import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  NO_LIMITS,
  NO_USAGE,
  outcomeSchema,
  PROVABLE_LIMITS,
  type Execution,
  type Limits,
  type ProvableLimit,
  type Usage,
  type Verdict,
} from "../contract";
import { EVERY_LIMIT, evidenceOf, HOLDING, type Facts } from "../limits/fixtures/evidence";
import { judge } from "../limits/fixtures/judged";
import { newExecution } from "../store/fixtures/scratch-store";
import { observeAllowList } from "./allow-list";
import { judgeAllowList, judgeProof, observe } from "./judge-proof";
import { GREETING } from "./listener";

// Constructed executions, with the words that the loads print on a real engine.

type Run = Partial<Omit<Execution, "usage" | "request">> & { usage?: Partial<Usage>; limits?: Partial<Limits> };

function ran({ usage, limits, ...fields }: Run): Execution {
  const { execution } = newExecution("", { state: "finished", outcome: "exited", summary: "Exited 0" });
  return {
    ...execution,
    request: { ...execution.request, limits: { ...NO_LIMITS, ...limits }, code: "", stdin: "", stdinEncoding: "utf8" },
    usage: { ...NO_USAGE, ...usage },
    stdout: "",
    stderr: "",
    results: [],
    error: null,
    ...fields,
  };
}

const verdict = (name: keyof Limits, ...changes: Facts[]): Verdict =>
  judge(name, { by: "request", value: EVERY_LIMIT[name] }, evidenceOf(HOLDING[2], ...changes));
const refused = (name: ProvableLimit): Verdict => verdict(name, { [`refusal/${name}`]: "Not supported." });

const spun = (cpuMs: number, throttledMs: number | null): Run => ({
  stdout: `centiseconds=200\n0m0.000000s 0m0.000000s\n0m${cpuMs / 1000}s 0m0.000000s\n`,
  usage: { wallMs: 2000, cpuMs, throttledMs },
});
const wroteIn = (...centiseconds: number[]): Run => ({
  stdout: centiseconds.map((each) => `centiseconds=${each}\n`).join(""),
});
const FORK_REFUSED = "sh: can't fork: Resource temporarily unavailable\n";

/** How each load ends with no limit, at its limit, and when it fails for some other reason. */
const ENDINGS: Record<ProvableLimit, { free: Run; stopped: Run; otherwise: Run[] }> = {
  cpu: {
    free: spun(3900, 0),
    stopped: spun(410, 3000),
    otherwise: [spun(410, 0), spun(410, null), spun(600, 3000), { stderr: "sh: can't open /proc/uptime\n" }],
  },
  memory: {
    free: { stdout: "held=63\nheld=64\n" },
    stopped: { stdout: "held=27\n", outcome: "oom-killed" },
    otherwise: [
      { stdout: "held=27\n", exitCode: 137 },
      { stdout: "held=27\n", stderr: "sh: out of memory\n" },
      { stdout: "held=50\n", outcome: "oom-killed" },
      { outcome: "oom-killed" },
    ],
  },
  pids: {
    free: { stdout: "processes=48\n" },
    stopped: { stdout: "processes=23\n", stderr: FORK_REFUSED, usage: { forksRefused: 1 } },
    otherwise: [
      { stdout: "processes=23\n", stderr: FORK_REFUSED, usage: { forksRefused: 0 } },
      { stdout: "processes=40\n", stderr: FORK_REFUSED, usage: { forksRefused: 1 } },
      { stdout: "processes=23\n", stderr: "Segmentation fault\n" },
    ],
  },
  tmpfs: {
    free: { stdout: "wrote=3\nwrote=5\n" },
    stopped: { stdout: "wrote=3\n", stderr: "cat: write error: No space left on device\n" },
    otherwise: [
      { stderr: "cat: write error: No space left on device\n" },
      { stdout: "wrote=3\n", stderr: "File size limit exceeded\n" },
    ],
  },
  readOnlyRoot: {
    free: { stdout: "wrote=yes\n" },
    stopped: { stderr: "sh: can't create /etc/limitproof-proof: Read-only file system\n" },
    otherwise: [{ stderr: "sh: can't create /etc/limitproof-proof: Permission denied\n" }],
  },
  network: {
    free: { stdout: `${GREETING}\n` },
    stopped: { stderr: "ENETUNREACH\n" },
    otherwise: [{ stderr: "ECONNREFUSED\n" }, { stderr: "timed out\n" }, { stdout: "SSH-2.0\n" }],
  },
  capabilities: {
    free: { stdout: "closed=yes\nread=yes\n" },
    stopped: { stdout: "closed=yes\n", stderr: "cat: can't open '/dev/shm/closed': Permission denied\n" },
    otherwise: [{ stderr: "sh: can't create /dev/shm/closed: Permission denied\n" }],
  },
  noNewPrivileges: {
    free: { stdout: "Name:\tcat\nUid:\t0\t65534\t65534\t65534\n" },
    stopped: { stdout: "Name:\tcat\nUid:\t0\t0\t0\t0\n" },
    otherwise: [{ stderr: "chown: /etc/cat: Operation not permitted\n" }],
  },
  cpuset: {
    free: { stdout: "allowed=0-7\ncpu=0\ncpu=5\n" },
    stopped: { stdout: "allowed=0\ncpu=0\ncpu=0\n", limits: { cpuset: "0" } },
    otherwise: [{ stdout: "allowed=0-7\ncpu=0\n", limits: { cpuset: "0" } }, { stdout: "allowed=0\n" }],
  },
  io: {
    free: wroteIn(1, 0, 1),
    stopped: { ...wroteIn(48, 50, 51), limits: { io: EVERY_LIMIT.io } },
    otherwise: [
      { ...wroteIn(1, 200, 1), limits: { io: EVERY_LIMIT.io } },
      { stderr: "dd: error writing: Invalid argument\n" },
    ],
  },
};

describe.each(PROVABLE_LIMITS)("the proof of %s", (limit) => {
  const { free, stopped, otherwise } = ENDINGS[limit];
  const judged = (control: Run, limited: Run, ...verdicts: Verdict[]) =>
    judgeProof(limit, ran(control), ran({ ...limited, verdicts }));

  it("holds when the control succeeds and the limit stops the load", () => {
    expect(judged(free, stopped, verdict(limit))).toEqual({ result: "holds", cause: null, fix: null });
  });

  it("does not hold when the load gets past, whatever the kernel's files say and the control did", () => {
    const passed = { result: "does-not-hold", cause: { code: "limit-passed" } };
    expect(judged(free, free, verdict(limit), verdict("swap"))).toMatchObject(passed);
    expect(judged({ outcome: "error" }, free)).toMatchObject(passed);
    const { cause, fix } = refused(limit);
    expect(judged(free, free, refused(limit))).toEqual({ result: "does-not-hold", cause, fix });
  });

  it("is inconclusive when the control fails too", () => {
    for (const control of [stopped, ...otherwise]) {
      expect(judged(control, stopped, verdict(limit)).result, JSON.stringify(control)).toBe("inconclusive");
    }
    expect(judged(stopped, stopped).cause?.code).toBe("control-failed");
  });

  it("is inconclusive when the load fails in another way than the limit causes", () => {
    for (const limited of [{}, ...otherwise]) {
      expect(judged(free, limited, verdict(limit)).result, JSON.stringify(limited)).toBe("inconclusive");
    }
  });

  it("is inconclusive when either execution was cut short, whatever it printed", () => {
    for (const outcome of outcomeSchema.exclude(["exited", "oom-killed"]).options) {
      expect(judged({ ...free, outcome }, stopped).result, outcome).toBe("inconclusive");
      expect(judged(free, { ...stopped, outcome }).result, outcome).toBe("inconclusive");
    }
  });

  it("is inconclusive when the load was stopped, and the kernel's files ever denied the limit", () => {
    for (const denial of [refused(limit), { ...verdict(limit), everNotEnforced: true }]) {
      expect(judged(free, stopped, denial)).toMatchObject({
        result: "inconclusive",
        cause: { code: "evidence-disagrees" },
      });
    }
  });

  it("reads no result into stray output", () => {
    const text = fc.string({ unit: fc.constantFrom("\n", "=", " ", "7", "m", "s", "-", "Uid:", "error", "\0") });
    fc.assert(
      fc.property(text, text, (stdout, stderr) => observe(limit, ran({ stdout, stderr })).kind === "unclear"),
      { seed: 3, numRuns: 50 },
    );
  });
});

it("blames a busy machine, not the limit, for a slow load that was never throttled", () => {
  expect(judgeProof("cpu", ran(spun(500, 0)), ran(spun(410, 3000))).cause?.code).toBe("machine-busy");
});

it("takes the lower of the kernel's and the shell's CPU time", () => {
  const withSetUp = { ...spun(410, 3000), usage: { wallMs: 2000, cpuMs: 900, throttledMs: 3000 } };
  expect(observe("cpu", ran(withSetUp))).toEqual({ kind: "stopped", text: "Used 21% of a core, throttled" });
});

it("does not fail a memory limit for a load that swap could have taken", () => {
  const verdicts = [verdict("memory"), verdict("swap", { "cgroup/memory.swap.max": "max" })];
  const { free } = ENDINGS.memory;
  expect(judgeProof("memory", ran(free), ran({ ...free, verdicts }))).toMatchObject({
    result: "inconclusive",
    cause: { code: "swapped-out" },
  });
});

it("fails a pinning when the load stays on another CPU than its own", () => {
  const elsewhere = ran({ stdout: "allowed=0-7\ncpu=3\n", limits: { cpuset: "0" } });
  expect(judgeProof("cpuset", ran(ENDINGS.cpuset.free), elsewhere).result).toBe("does-not-hold");
});

it.each([
  ["reached 403 ENETUNREACH", { allowed: true, denied: false }, "holds"],
  ["reached 403 ENETUNREACH", { allowed: true, denied: true }, "does-not-hold"],
  ["reached 403 reached", { allowed: true, denied: false }, "does-not-hold"],
  ["reached 403 ENETUNREACH", { allowed: false, denied: false }, "inconclusive"],
  ["403 403 ENETUNREACH", { allowed: false, denied: false }, "inconclusive"],
  ["reached 502 ENETUNREACH", { allowed: true, denied: false }, "inconclusive"],
  ["reached 403 ECONNREFUSED", { allowed: true, denied: false }, "inconclusive"],
])("an allow-list whose load says %s, and whose listeners %j, is %s", (answers, reached, result) => {
  const [allowed, denied, around] = answers.split(" ");
  const execution = ran({ exitCode: 0, stdout: `allowed=${allowed}\ndenied=${denied}\naround=${around}\n` });
  expect(judgeAllowList(observeAllowList(execution, reached), execution).result).toBe(result);
});
