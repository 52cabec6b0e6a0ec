import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { ExecutionRequest } from "../../lib/contract";
import { sha256 } from "../../lib/util/sha256";
import { lacks, sharedEngine, type LabEngine } from "../lab/engines";
import { containersOf, finished, startRunning } from "../lab/looking";
import { startServer, type LabServer } from "../lab/server";
import { shellImage, SHELLS, type Shell } from "../lab/shell-images";
import { waitingSandbox } from "../lab/waiting-sandbox";

/** With a PID namespace of its own, a server cannot read the host, as with Docker Desktop. */
const UNSHARED = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"];

/** Each gives up after a minute, in case nothing stops it. */
const untilStopped = (step: string) => `import os, signal, time
def send(pid, number):
    try: os.kill(pid, number)
    except OSError: pass
open("note", "w").write("kept")
end = time.time() + 60
while time.time() < end: ${step}; time.sleep(0.02)`;
const ENDLESS = [
  untilStopped("pass"),
  untilStopped("[send(1, number) for number in range(1, 65)]"),
  untilStopped("send(-1, signal.SIGKILL)"),
  untilStopped("send(-1, signal.SIGSTOP)"),
];

/**
 * Leaves 100 sleepers, and before them a child that exits as soon as anything opens its file in /proc. The holder
 * takes processes in the order of their numbers as text, so those all get three digits.
 */
const EXITS_WHEN_COUNTED = `import ctypes, os, time
libc, IN_OPEN = ctypes.CDLL(None), 0x20
while os.waitpid(os.fork() or os._exit(0), 0)[0] < 99: pass
if os.fork() == 0:
    events = libc.inotify_init()
    assert libc.inotify_add_watch(events, b"/proc/%d/oom_score_adj" % os.getpid(), IN_OPEN) > 0
    os.read(events, 256)
    os._exit(0)
for _ in range(100): os.posix_spawnp("sleep", ["sleep", "60"], os.environ)
open("note", "w").write("kept")
time.sleep(0.3)`;

describe.skipIf(lacks("lab"))("the holder", () => {
  let engine: LabEngine;
  let server: LabServer;
  let blind: LabServer;

  beforeAll(async () => {
    engine = await sharedEngine("ok");
    [server, blind] = await Promise.all([
      startServer({ engines: { engine } }),
      startServer({ engines: { engine }, through: UNSHARED }),
    ]);
  });
  afterAll(() => Promise.all([server.stop(), blind.stop("SIGKILL")]));

  describe.each(Object.keys(SHELLS) as Shell[])("under %s", (shell) => {
    let image: string;
    const run = (request: ExecutionRequest) => server.client.run({ image, ...request });

    beforeAll(async () => void (image = await shellImage(engine, shell)));
    afterAll(() => engine.docker("rmi", "--force", image));

    it("is that shell", async () => {
      const command = 'busybox 2>/dev/null | head -n 1; echo "${BASH_VERSION:+bash}"; cat /proc/1/comm';
      const expected = {
        "BusyBox 1.35": /v1\.35\./,
        "BusyBox 1.38 or later": /v1\.(3[89]|[4-9]\d)\./,
        dash: /^\nsh\n$/,
        bash: /^bash\n/,
      };
      expect((await run({ command })).stdout).toMatch(expected[shell]);
    });

    it("moves every byte in and out, as files and as stdin, whatever the files are called", async () => {
      const everyByte = Buffer.from([0x2d, ...Array.from({ length: 256 }, (_, byte) => [byte, 0x37]).flat()]);
      const large = randomBytes(200_000);
      const files = [everyByte, large].map((bytes, index) => ({
        path: `it's é/$${index}`,
        content: bytes.toString("base64"),
        encoding: "base64" as const,
      }));
      const workspace = randomBytes(8).toString("hex");
      const command = `cat it*/* - /dev/stdin >'two\nlines'; : >-empty; ln -s /etc link`;
      const first = await run({ command, files, workspace, stdin: large.toString("base64"), stdinEncoding: "base64" });
      const joined = sha256(Buffer.concat([everyByte, large, large]));
      expect(first).toMatchObject({
        stderr: "",
        artifacts: [
          { path: "-empty", sizeBytes: 0 },
          { path: "two\nlines", sha256: joined },
        ],
        artifactsOmitted: { code: "not-regular" },
      });
      expect((await run({ command: "cat two?lines | sha256sum", workspace })).stdout).toBe(`${joined}  -\n`);
    });

    it("reaps orphans at once, and goes on reading the kernel from inside", async () => {
      const command = "i=0; while [ $((i+=1)) -le 200 ]; do (true &); done; (sleep 0.1 &); sleep 1.2; echo x >out";
      const execution = await blind.client.run({ image, command });
      expect(execution).toMatchObject({
        outcome: "exited",
        stderr: "",
        assurance: "held",
        artifacts: [{ path: "out" }],
        usage: { forksRefused: 0, cpuMs: expect.any(Number) },
      });
      expect(execution.verdicts.flatMap(({ evidence }) => evidence).some(({ inside }) => inside)).toBe(true);
    });

    it("counts and kills all that a program leaves behind, though an orphan exits during the count", async () => {
      const execution = await run({ code: EXITS_WHEN_COUNTED, limits: { pids: 128 } });
      expect(execution).toMatchObject({ outcome: "exited", stderr: "", artifacts: [{ path: "note" }] });
      expect(execution.leftoverProcesses).toBeGreaterThanOrEqual(100);
    });

    it("keeps the deadline while the server is stopped, whatever signals the program sends", async () => {
      const started = await Promise.all(ENDLESS.map((code) => startRunning(server, { image, code, timeoutMs: 4000 })));
      server.process.kill("SIGSTOP");
      onTestFinished(() => void server.process.kill("SIGCONT"));
      const commands = () =>
        Promise.all(started.map(({ containerId }) => engine.docker("top", containerId!, "-o", "pid,comm")));
      await expect.poll(async () => (await commands()).join()).not.toContain("python");
      server.process.kill("SIGCONT");
      for (const { id } of started) {
        expect(await finished(server, id)).toMatchObject({ outcome: "timed-out", artifacts: [{ path: "note" }] });
      }
    });

    it("gives a waiting Python its code, and then keeps its deadline", async () => {
      const warm = await startServer({ engines: { engine }, config: "pool: { size: 1 }" });
      onTestFinished(async () => void (await warm.stop()));
      await warm.client.run({ image, code: "pass" });
      const containerId = await waitingSandbox(warm, engine);
      expect(await warm.client.run({ image, code: untilStopped("pass"), timeoutMs: 1000 })).toMatchObject({
        containerId,
        outcome: "timed-out",
        artifacts: [{ path: "note" }],
      });
    });

    it("ends the sandbox when the server dies, after an orphan has exited too", async () => {
      const doomed = await startServer({ engines: { engine } });
      const { id } = await startRunning(doomed, {
        image,
        command: "(true &); sleep 0.2; echo ready; sleep 60",
        timeoutMs: 60_000,
      });
      await expect.poll(async () => (await doomed.client.getExecution(id)).stdout).toBe("ready\n");
      await doomed.stop("SIGKILL");
      await expect.poll(() => containersOf(doomed, engine)).toEqual([]);
    });

    it("runs a script with the interpreter that it names, or says that the image has none", async () => {
      const code = "#!/bin/bash\nlist=(a b)\necho ${list[1]}";
      const missing = { outcome: "error", cause: { code: "no-interpreter", message: expect.stringContaining("bash") } };
      const expected = shell === "bash" ? { stdout: "b\n" } : missing;
      expect(await run({ language: "shell", code })).toMatchObject(expected);
      expect(await run({ command: ["./go"], files: [{ path: "go", content: code }] })).toMatchObject(expected);
    });

    it("sends a thousand files back, each with its own bytes", async () => {
      const code = "import os\nfor n in range(1000): open(f'f{n}', 'w').write(str(n))";
      const workspace = randomBytes(8).toString("hex");
      const { artifacts, workspaceNotSaved } = await run({ code, workspace });
      expect(workspaceNotSaved).toBeNull();
      expect(artifacts.map((file) => file.sha256)).toEqual(artifacts.map(({ path }) => sha256(path.slice(1))));
      expect(artifacts).toHaveLength(100);
    });
  });
});
