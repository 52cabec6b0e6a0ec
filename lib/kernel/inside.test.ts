import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { runtimeKind } from "../limits/runtime";
import { InsideFiles, parseShown, SHOW_FUNCTION, type Shown } from "./inside";

it("reads files back through a real shell, however much they look like its own marks", () => {
  const folder = mkdtempSync(join(tmpdir(), "limitproof-show-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const text = fc.string({ unit: fc.constantFrom(..."@!?|. \t\n\\%s-$*'\"a"), maxLength: 40, size: "max" });
  const wanted: Shown = new Map([[join(folder, "absent"), null]]);
  for (const [index, content] of fc.sample(text, { seed: 1, numRuns: 150 }).entries()) {
    const path = join(folder, `file ${index}`);
    writeFileSync(path, content);
    wanted.set(path, content.replace(/[^\n]$/, "$&\n"));
  }
  const answer = execFileSync("sh", ["-c", `${SHOW_FUNCTION}; show "$@"`, "sh", ...wanted.keys()], {
    encoding: "utf8",
  });
  expect(answer.endsWith("\n.\n")).toBe(true);
  expect(parseShown(answer.split("\n"))).toEqual(wanted);
});

it("leaves out a file that could not be read, and lines that belong to no file", () => {
  const shown = parseShown(["|stray", "@/a", "|half", "?", "|more", "!/b", "|text", "sh: oops", "."]);
  expect(shown).toEqual(new Map([["/b", null]]));
});

describe("evidence from inside", () => {
  const linux: Shown = new Map([
    ["/sys/fs/cgroup/cgroup.type", "domain\n"],
    ["/sys/fs/cgroup/pids.max", "64\n"],
    ["/sys/fs/cgroup/cpu.max", null],
    ["/proc/7/status", "Name:\tsh\nNoNewPrivs:\t1\n"],
  ]);
  const keys = (shown: Shown, trust = true) => new InsideFiles(2, 7, trust).evidence(shown).map(({ key }) => key);

  it("tells an absent file from one that was not read", () => {
    expect(new InsideFiles(2, 7, true).evidence(linux)).toMatchObject([
      { key: "cgroup/cpu.max", missing: true, inside: true },
      { key: "cgroup/pids.max", raw: "64" },
      { key: "proc/status", raw: "NoNewPrivs:\t1" },
    ]);
  });

  it("ignores cgroup files that are the host's root, an imitation, or not trusted", () => {
    expect(keys(new Map([...linux, ["/sys/fs/cgroup/cgroup.type", null]]))).toEqual(["proc/status"]);
    expect(keys(new Map([...linux, ["/proc/7/status", "Seccomp:\t0\n"]]))).toEqual(["proc/status"]);
    expect(keys(linux, false)).toEqual(["proc/status"]);
  });

  it("trusts only runtimes that it knows to be plain", () => {
    const runtimes = ["runc", "crun", "io.containerd.runc.v2", "runsc", "kata-runtime", "sysbox-runc"];
    expect(runtimes.filter((name) => runtimeKind(name) === "plain")).toEqual(["runc", "crun", "io.containerd.runc.v2"]);
  });
});
