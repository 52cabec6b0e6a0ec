import { randomBytes } from "node:crypto";
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { MIB, type ExecutionRequest } from "../../lib/contract";
import { lacks, sharedEngine, type LabEngine } from "../lab/engines";
import { containersOf, finished, startRunning, verdictOf } from "../lab/looking";
import { namedToken } from "../lab/named-token";
import { startServer, type LabServer } from "../lab/server";
import { shellImage, SHELLS, type Shell } from "../lab/shell-images";

let engine: LabEngine;
let server: LabServer;

/** Only the first step gets `terms`, as the others inherit them. */
function replOf(terms: ExecutionRequest = {}, on = server) {
  const repl = randomBytes(6).toString("hex");
  let first = terms;
  const step = (code: string, more: ExecutionRequest = {}) => {
    const request = { repl, code, ...first, ...more };
    first = {};
    return on.client.run(request);
  };
  const value = async (code: string) => {
    const { results, summary, stderr } = await step(code);
    return results[0]?.["text/plain"] ?? `${summary} ${stderr}`;
  };
  return { repl, step, value };
}

beforeAll(async () => {
  engine = await sharedEngine("ok");
  server = await startServer({ engines: { engine }, warm: true });
});
afterEach(async () => {
  for (const { name, caller } of await server.client.listRepls()) await server.client.deleteRepl(name, { caller });
});
afterAll(() => server.stop());

describe("a Python REPL", () => {
  it("keeps variables, and gives values, errors and all output with the step that made them", async () => {
    const { repl, step } = replOf();
    const first = await step("x = 6\nprint('a', end='')\nx * 7");
    expect(first).toMatchObject({
      outcome: "exited",
      exitCode: 0,
      assurance: "held",
      stdout: "a",
      results: [{ "text/plain": "42" }],
      error: null,
      repl: { name: repl, step: 1, stateKept: true, lostBecause: null },
    });
    const second = await step("import os\nos.system('echo child; echo err >&2')\ndef f(): return x / 0\nf()");
    expect(second).toMatchObject({
      exitCode: 1,
      stdout: "child\n",
      results: [],
      error: { name: "ZeroDivisionError", value: "division by zero" },
      repl: { step: 2, stateKept: true },
      containerId: first.containerId,
    });
    expect(second.error!.traceback).toMatch(/^Traceback.*\n  File "<step 2>", line 4.*\n    f\(\)\n/);
    expect(second.stderr).toBe(`err\n${second.error!.traceback}`);
    expect(await server.client.getExecution(second.id)).toEqual(second);
    expect((await step("x x")).error).toMatchObject({ name: "SyntaxError" });
    expect((await step("print('y' * 500_000)")).stdout).toHaveLength(500_001);
  });

  it("lets a step do what a script may", async () => {
    const { step, value } = replOf();
    expect(await step("import sys; print(sys.stdin.read(), input)", { stdin: "in" })).toMatchObject({
      stdout: expect.stringMatching(/^in /),
    });
    expect((await step("input()")).error?.name).toBe("EOFError");
    expect(await step("sys.exit(3)")).toMatchObject({ exitCode: 3, error: null, repl: { stateKept: true } });
    expect(
      await value("import multiprocessing as m\ndef d(n): return 2 * n\nwith m.Pool(2) as p: r = p.map(d, [1, 2])\nr"),
    ).toBe("[2, 4]");
    expect((await step("import os\nif os.fork(): os.wait()\nprint('both')")).stdout).toBe("both\nboth\n");
    expect(await value("import asyncio\nawait asyncio.sleep(0, 5)")).toBe("5");
    expect(await value("asyncio.run(asyncio.sleep(0, 6))")).toBe("6");
    expect(await value("open('mine.py', 'w').write('n = 1')\nimport mine\nmine.n")).toBe("1");
    expect((await step("os.environ['A']", { env: { A: "b" } })).results).toEqual([{ "text/plain": "'b'" }]);
    expect(await value("sys.stdout.close(); os.close(2); sys.stdin.close(); __name__")).toBe("'__main__'");
    expect(await value("class H:\n  _repr_html_ = lambda _: '<b>'\n  __repr__ = lambda _: 'h'\ndisplay(H())\n1")).toBe(
      "1",
    );
    expect((await step("H()")).results).toEqual([{ "text/plain": "h", "text/html": "<b>" }]);
  });

  it("keeps its variables through a timeout, a kill and the output limit", async () => {
    const { repl, step, value } = replOf();
    await step("import time\nkept = 1");
    const kept = { repl: { stateKept: true }, summary: expect.stringContaining("variables are kept") };
    expect(await step("while True: pass", { timeoutMs: 300 })).toMatchObject({
      outcome: "timed-out",
      signal: "SIGINT",
      ...kept,
    });
    const { id } = await startRunning(server, { repl, code: "time.sleep(25)" });
    expect(await server.client.killExecution(id)).toMatchObject({ outcome: "killed", ...kept });
    expect(await step("for _ in range(9999): print('x' * 9999)")).toMatchObject({
      outcome: "output-limit",
      truncated: true,
      ...kept,
    });
    expect(await step("print(kept)")).toMatchObject({ stdout: "1\n", repl: { step: 5 } });
    expect(await value("kept")).toBe("1");
  });

  it.each([
    ["b'x' * 2**27", { outcome: "oom-killed" }, "memory ran out"],
    ["import os; os._exit(4)", { outcome: "exited", exitCode: 4 }, "itself exited"],
    [
      "import signal, time; signal.signal(2, signal.SIG_IGN); time.sleep(25)",
      { outcome: "timed-out" },
      "did not answer",
    ],
  ])("says that %s lost them, and so does the next step", async (code, ending, because) => {
    const { step } = replOf({ limits: { memory: "48m" } });
    await step("x = 1");
    const lostBecause = expect.stringContaining(because);
    const lost = await step(code, { timeoutMs: ending.outcome === "timed-out" ? 500 : 20_000 });
    expect(lost).toMatchObject({ ...ending, repl: { step: 2, stateKept: false, lostBecause } });
    expect(await containersOf(server, engine)).not.toContain(lost.containerId);
    expect(await step("x")).toMatchObject({
      error: { name: "NameError" },
      repl: { step: 1, lostBecause },
      summary: expect.stringContaining("new interpreter"),
      request: { limits: { memory: 48 * MIB } },
    });
  });

  it("stays within its caps and its deadline when a step speaks in the driver's place", async () => {
    const { step } = replOf();
    await step("import sys, time\nsay = display.__globals__['send']");
    const flood = "for _ in range(300): say({'type': 'result', 'main': False, 'bundle': {'text/plain': 'x'}})";
    const deep = "v = []\nfor _ in range(200): v = [v]\nsay({'type': 'result', 'main': True, 'bundle': {'deep': v}})";
    expect((await step(`${deep}\n${flood}`)).results).toEqual(Array(100).fill({ "text/plain": "x" }));
    const early = "for to in 8, 9: say({'type': 'done', 'step': 3, 'exitCode': 0, 'interrupted': False}, to)";
    await step(`${early}\nimport signal; signal.signal(2, signal.SIG_IGN); time.sleep(25)`);
    expect(await step("1", { timeoutMs: 200 })).toMatchObject({ outcome: "timed-out", repl: { stateKept: false } });
  });

  it("gives each step its own usage and files", async () => {
    const { step } = replOf();
    const heavy = await step("b = b'x' * 2**26; del b; sum(range(10**7)); open('a', 'w').write('1')", {
      files: [{ path: "in", content: "i" }],
    });
    const light = await step("open('b', 'w').write(open('in').read() + open('a').read())");
    expect([heavy, light].map(({ artifacts }) => artifacts.map(({ path }) => path))).toEqual([["a"], ["b"]]);
    expect(heavy.usage.peakMemoryBytes).toBeGreaterThan(64 * MIB);
    expect(light.usage.peakMemoryBytes).toBeLessThan(48 * MIB);
    expect(light.usage.cpuMs).toBeLessThan(heavy.usage.cpuMs!);
  });

  it("shares its workspace with uploads and with other runs, in both directions", async () => {
    const { client } = server;
    const { step, value } = replOf({ workspace: "shared" });
    const stored = async (path: string) => (await client.getFile("shared", path)).text();
    await step("import os, mmap\nopen('gone', 'w').write('1'); open('map', 'w').write('0')");
    await client.putFile("shared", "d/up", "uploaded");
    await client.run({ workspace: "shared", command: "rm gone; echo other >other" });
    expect(await value("sorted(os.listdir()), open('d/up').read()")).toBe("(['d', 'map', 'other'], 'uploaded')");
    await step("f = open('map', 'r+b'); m = mmap.mmap(f.fileno(), 0); m[0]");
    for (const digit of "12") {
      await step(`m[0] = ord('${digit}')`);
      expect(await stored("map")).toBe(digit);
    }
  });
});

it("a Node REPL keeps variables, awaits and imports, and outlasts a timeout", async () => {
  const { step, value } = replOf({ language: "node" });
  expect(await step("const x = 6; console.log('a'); x * 7")).toMatchObject({
    stdout: "a\n",
    results: [{ "text/plain": "42" }],
  });
  expect(await value("const x = await Promise.resolve(7); x")).toBe("7");
  const imports =
    "import os, { EOL as end } from 'node:os'\nimport * as path from 'node:path'\nconst text = `\nimport a from 'b'; import(1)`";
  expect(
    await value(
      `${imports}; [os.EOL === end, path.sep, (await import('node:path')).sep, require('path').sep, text.length]`,
    ),
  ).toBe("[ true, '/', '/', '/', 29 ]");
  const failed = await step("null.a");
  expect(failed).toMatchObject({
    exitCode: 1,
    error: { name: "TypeError", traceback: expect.stringContaining("step-4:1") },
  });
  expect((await step("require('fs').readFileSync(0, 'utf8')", { stdin: "in" })).results[0]).toEqual({
    "text/plain": "'in'",
  });
  expect((await step("console.log('y'.repeat(500_000))")).stdout).toHaveLength(500_001);
  for (const code of ["for (;;);", "await new Promise(() => {})"]) {
    expect(await step(code, { timeoutMs: 500 })).toMatchObject({ outcome: "timed-out", repl: { stateKept: true } });
  }
  expect(await value("x")).toBe("7");
});

it.skipIf(lacks("lab")).each(Object.keys(SHELLS) as Shell[])(
  "a REPL of %s keeps its variables and folder",
  async (shell) => {
    const image = await shellImage(engine, shell);
    onTestFinished(() => engine.docker("rmi", "--force", image).then(() => {}));
    const { step } = replOf({ language: "shell", image });
    expect(await step("x='a b'; mkdir d; cd d; f() { echo \"$x\"; }\necho 1 >file; false")).toMatchObject({
      exitCode: 1,
      artifacts: [{ path: "d/file" }],
    });
    expect(await step("if then")).toMatchObject({ exitCode: 2, repl: { stateKept: true } });
    for (const code of ["sleep 25; echo not reached", "while :; do :; done"]) {
      expect(await step(code, { timeoutMs: 300 })).toMatchObject({
        outcome: "timed-out",
        stdout: "",
        repl: { stateKept: true },
      });
    }
    expect(await step("set -e; f; pwd; cat; echo $A", { stdin: "in\n", env: { A: "it's" } })).toMatchObject({
      stdout: "a b\n/tmp/d\nin\nit's\n",
      stderr: "",
    });
    expect(await step("false")).toMatchObject({ exitCode: 1, repl: { stateKept: true } });
    expect(await step("echo 2 >last; exit 5")).toMatchObject({
      exitCode: 5,
      artifacts: [{ path: "d/last" }],
      repl: { stateKept: false },
    });
  },
);

describe("a REPL", () => {
  it("is ended when a limit is lost between steps, and is left alone while it holds", async () => {
    const [held, lifted] = [replOf(), replOf()];
    await held.step("x = 1");
    const { containerId } = await lifted.step("x = 1");
    await engine.docker("update", "--pids-limit", "-1", containerId!);
    await expect.poll(() => containersOf(server, engine)).not.toContain(containerId);
    expect((await lifted.step("1")).repl).toMatchObject({
      step: 1,
      lostBecause: expect.stringContaining("not enforced"),
    });
    const next = await held.step("x");
    expect([next.repl!.step, verdictOf(next, "pids").status]).toEqual([2, "enforced"]);
  });

  it("gives no code to a sandbox whose limit was lost just before the step", async () => {
    const { step } = replOf();
    const { containerId } = await step("x = 1");
    await engine.docker("update", "--cpus", "1", containerId!);
    const next = await step("x");
    expect(next).toMatchObject({ assurance: "held", repl: { step: 1 }, error: { name: "NameError" } });
    expect(next.containerId).not.toBe(containerId);
  });

  it.skipIf(lacks("lab"))("is refused on an engine that drops a limit", async () => {
    const broken = await startServer({ engines: { engine: await sharedEngine("no-memory-pids") } });
    onTestFinished(() => broken.stop().then(() => {}));
    expect(await replOf({}, broken).step("1")).toMatchObject({
      outcome: "refused",
      results: [],
      repl: { step: 0, stateKept: false },
    });
    expect(await broken.client.listRepls()).toEqual([]);
  });

  it("keeps its first step's terms, takes steps in order, and belongs to its token", async () => {
    const [ann, bob] = [await namedToken(server, "ann", "run"), await namedToken(server, "bob", "run")];
    const repl = "same";
    for (const code of ["log = []", "log += 'a'", "log += 'b'"]) await ann.client.run({ repl, code, wait: false });
    await expect(ann.client.run({ repl, code: "1", language: "node" })).rejects.toMatchObject({
      status: 409,
      message: expect.stringMatching(/^language: /),
    });
    expect((await ann.client.run({ repl, code: "log" })).results).toEqual([{ "text/plain": "['a', 'b']" }]);
    expect(await bob.client.listRepls()).toEqual([]);
    await expect(bob.client.deleteRepl(repl, { caller: "ann" })).rejects.toMatchObject({ status: 403 });
    expect((await bob.client.run({ repl, code: "log" })).error?.name).toBe("NameError");
    expect(await ann.client.listRepls()).toMatchObject([{ name: repl, steps: 4, busy: false, language: "python" }]);
  });

  it("is deleted with its running and waiting steps", async () => {
    const running = await startRunning(server, { repl: "busy", code: "import time; time.sleep(25)" });
    const waiting = await server.client.run({ repl: "busy", code: "1", wait: false });
    await server.client.deleteRepl("busy");
    expect(await containersOf(server, engine)).not.toContain(running.containerId);
    for (const { id } of [running, waiting]) {
      expect(await finished(server, id)).toMatchObject({ outcome: "killed", repl: { stateKept: false } });
    }
  });

  it("is deleted even while its program keeps its files from being read", async () => {
    const { repl, step } = replOf();
    await step("import os, signal");
    const { id, containerId } = await startRunning(server, {
      repl,
      code: "os.kill(-1, signal.SIGSTOP); print('stopped')",
    });
    await expect.poll(async () => (await server.client.getExecution(id)).exitCode).toBe(0);
    await server.client.deleteRepl(repl);
    expect(await containersOf(server, engine)).not.toContain(containerId);
  });

  it("is counted, expires when idle, and ends with the server", async () => {
    const brief = await startServer({ engines: { engine }, config: "repls: { maxPerToken: 1, idle: 2s }" });
    onTestFinished(() => brief.stop().then(() => {}));
    const { repl, step } = replOf({}, brief);
    await step("x = 1", { wait: false });
    await expect(replOf({}, brief).step("1")).rejects.toMatchObject({
      status: 409,
      message: expect.stringContaining(repl),
    });
    await step("1");
    await expect.poll(() => containersOf(brief, engine)).toEqual([]);
    expect((await step("1")).repl).toMatchObject({ step: 1, lostBecause: "It had no step for 2 s." });
    await brief.stop();
    expect(await containersOf(brief, engine)).toEqual([]);
  });

  it("ends at its lifetime however busy it is", async () => {
    const brief = await startServer({ engines: { engine }, config: "repls: { lifetime: 2s }" });
    onTestFinished(() => brief.stop().then(() => {}));
    const { step } = replOf({}, brief);
    await expect.poll(async () => (await step("1")).repl?.lostBecause).toBe("It reached its lifetime of 2 s.");
  });
});

it("a program is told how many background processes were ended with it", async () => {
  const counts = ["sleep 20 >/dev/null 2>&1 & sleep 20 >/dev/null 2>&1 &", "(true &) | cat; sleep 0.3"].map(
    async (command) => (await server.client.run({ command })).leftoverProcesses,
  );
  expect(await Promise.all(counts)).toEqual([2, 0]);
});
