import { describe, expect, it } from "vitest";
import { GIB, LIMIT_NAMES, MIB, type Controller } from "../contract";
import { ENGINE, EVERY_LIMIT, evidenceOf, HOLDING, LIMITED_RECORD, record, status } from "./fixtures/evidence";
import { asked, expected, judge, judgeAgain, observed } from "./fixtures/judged";
import { lost } from "./fixtures/lost";
import { limitsRefusedBy } from "./docker/binding";
import { inCgroup } from "./registry";

const CGROUP_LIMITS = LIMIT_NAMES.filter(inCgroup);

const holding = HOLDING[2];
const remote = [ENGINE, LIMITED_RECORD, { unavailable: "other-host" }];

describe("without the kernel's files", () => {
  it("takes the record's word for the log alone", () => {
    const others = LIMIT_NAMES.filter((name) => name !== "logs").map((name) => observed(name, ...remote));
    for (const verdict of others)
      expect(verdict).toMatchObject({ status: "unverified", cause: { code: "other-host" } });
    expect(observed("logs", ...remote).status).toBe("enforced");
  });

  it("flags a record that is looser than the ask", () => {
    expect(expected("cpu", ...remote, record({ NanoCpus: 4e9 }))).toMatchObject({
      status: "not-enforced",
      summary: "Expected 0.5 cores, but that is not enforced. Its record says 4 cores.",
    });
    expect(asked("pids", ...remote, record({ PidsLimit: null })).status).toBe("not-enforced");
  });

  it("reads memory and PID limits from Docker's stats", () => {
    const stats = { "stats/memory": String(256 * MIB), "stats/pids": "64" };
    const none = { "stats/memory": String(16 * GIB), "stats/pids": "18446744073709551615" };
    for (const name of ["memory", "pids"] as const) {
      expect(observed(name, ...remote, stats).status).toBe("enforced");
      expect(observed(name, ...remote, none)).toMatchObject({
        status: "not-enforced",
        effective: { kind: "unlimited" },
      });
    }
  });

  it.each(["memory", "pids"] as const)("does not pass %s from inside while stats show it lost", (name) => {
    const withStats = (raw: string) => {
      const items = evidenceOf(holding, { [`stats/${name}`]: raw });
      for (const [key, item] of items) if (key.startsWith("cgroup/")) items.set(key, { ...item, inside: true });
      const verdict = judge(name, null, items);
      expect(judgeAgain(verdict)).toEqual(verdict);
      return verdict.status;
    };
    expect(withStats(String(EVERY_LIMIT[name]))).toBe("enforced");
    expect(withStats(String(2 * EVERY_LIMIT[name]))).toBe("not-enforced");
    expect(withStats("max")).toBe("not-enforced");
  });

  it("raises no flag for a container that was gone before it was read", () => {
    for (const name of LIMIT_NAMES) {
      expect(expected(name, ENGINE, { unavailable: "ended-early" })).toMatchObject({
        status: "unverified",
        flagged: false,
        summary: "Unverified. It ended before it could be read.",
      });
    }
  });

  it.each(CGROUP_LIMITS)("knows that an engine with no cgroups does not enforce %s", (name) => {
    const verdict = observed(name, ...remote, { "engine/cgroupDriver": "none" });
    expect(verdict).toMatchObject({ status: "not-enforced", cause: { code: "no-cgroup-driver" } });
  });
});

describe("what the engine and the host say", () => {
  it.each([
    ["NanoCPUs can not be set, as your kernel does not support CPU CFS scheduler", ["cpu"]],
    ["Your kernel does not support memory limit capabilities or the cgroup is not mounted.", ["memory", "swap"]],
    ["Your kernel does not support swap limit capabilities. Memory limited without swap.", ["swap"]],
    ["Your kernel does not support PIDs limit capabilities", ["pids"]],
    ["Your kernel does not support BPS Block I/O write limit", ["io"]],
    ["crun: the requested cgroup controller `cpu` is not available", ["cpu"]],
    ["crun: the requested cgroup controller `cpuset` is not available", ["cpuset"]],
    ["No such image: python:3.12-alpine", []],
  ])("reads %j as a refusal of %j", (message, names) => {
    expect(limitsRefusedBy(message)).toEqual(names);
  });

  it("keeps a refused limit not enforced, though a parent's ceiling is as tight", () => {
    const verdict = asked("pids", holding, { "refusal/pids": "PIDs limit discarded." });
    expect(verdict).toMatchObject({ status: "not-enforced", cause: { code: "engine-refused" } });
  });

  it("lets the host's diagnosis explain a status, and never decide one", () => {
    const cause = { code: "not-delegated", message: "systemd has not delegated it." };
    const fault = { name: "cpu", status: "missing", cause, fix: null } as Controller;
    const ask = { by: "request", value: 0.5 } as const;
    expect(judge("cpu", ask, evidenceOf(holding), [fault])).toMatchObject({ status: "enforced", cause: null });
    expect(judge("cpu", ask, evidenceOf(holding, lost(2).cpu), [fault])).toMatchObject({
      status: "not-enforced",
      cause,
    });
  });

  it("says when the engine would have erased an ask, but not of a limit that a request lifted", () => {
    const erased = [holding, record({ NanoCpus: 0 }), lost(2).cpu, { "engine/drops/cpu": "no cpu controller" }];
    expect(observed("cpu", ...erased)).toMatchObject({ status: "not-set", flagged: false, mayBeDropped: true });
    expect(observed("cpu", ...erased.slice(0, -1)).mayBeDropped).toBe(false);
    expect(judge("cpu", "lifted", evidenceOf(...erased)).mayBeDropped).toBe(false);
  });

  it.each([
    ["4242", "5 5", "A ulimit allows uid 4242 5 processes, which it shares"],
    ["4242", "5 unlimited", "It can raise that at will."],
    ["4242", "unlimited unlimited", "until the host runs out"],
    ["0", "5 5", "until the host runs out"],
  ])("tells what bounds uid %s with no PID limit and a ulimit of %s", (uid, limits, words) => {
    const unset = [holding, record({ PidsLimit: null }), lost(2).pids, status({ Uid: Array(4).fill(uid).join("\t") })];
    const verdict = observed("pids", ...unset, { "proc/limits": `Max processes   ${limits}   processes` });
    expect(verdict).toMatchObject({ status: "not-set", summary: expect.stringContaining(words) });
  });

  it("says that a memory limit freezes a container whose OOM killer is off", () => {
    const under = (off: number, waiting: number) =>
      observed("memory", HOLDING[1], {
        "cgroup/memory.oom_control": `oom_kill_disable ${off}\nunder_oom ${waiting}\noom_kill 0`,
      });
    expect(under(1, 1)).toMatchObject({ status: "enforced", cause: { code: "frozen" } });
    expect(under(1, 0)).toMatchObject({ cause: null, summary: expect.stringContaining("freezes it at 256 MiB") });
    expect(under(0, 1)).toMatchObject({ cause: null, summary: expect.stringContaining("kills") });
  });

  it("does not ask for a limit that the request lifted", () => {
    const verdict = judge("pids", "lifted", evidenceOf(holding, record({ PidsLimit: 2048 }), lost(2).pids));
    expect(verdict).toMatchObject({ status: "not-set", flagged: false, askedBy: "request" });
    expect(judgeAgain(verdict)).toEqual(verdict);
  });
});

describe("behaviour", () => {
  it("overrules the kernel's files only past the noise", () => {
    expect(asked("cpu", holding, { "behaviour/cpu": "0.62" }).status).toBe("enforced");
    expect(asked("cpu", holding, { "behaviour/cpu": "1.9" }).cause?.code).toBe("limit-passed");
    expect(asked("memory", holding, { "behaviour/memory": String(258 * MIB) }).status).toBe("enforced");
    expect(asked("memory", holding, { "behaviour/memory": String(400 * MIB) }).cause?.code).toBe("limit-passed");
  });

  it("holds a PID count against the limit only when the kernel was not read", () => {
    expect(asked("pids", holding, { "behaviour/pids": "200" }).status).toBe("enforced");
    expect(asked("pids", ...remote, { "behaviour/pids": "71" }).status).toBe("unverified");
    expect(asked("pids", ...remote, { "behaviour/pids": "200" }).status).toBe("not-enforced");
  });
});
