import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { Execution, ExecutionRequest } from "../../lib/contract";
import { derivedImage } from "../lab/derived-image";
import { lacks, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { startServer, type LabServer } from "../lab/server";
import { waitingSandbox } from "../lab/waiting-sandbox";

const LOOK_AROUND = `import sys
modules = sorted(sys.modules)
import os, signal, stat
print(modules, sys.argv, sys.orig_argv, sys.path, sys.flags, sorted(sys.path_importer_cache), sorted(globals()))
print(__file__, __loader__.path, open(__file__).read()[:10], stat.filemode(os.stat(__file__).st_mode), os.listdir())
print(sorted(item for item in os.environ.items() if item[0] != "HOSTNAME"), os.getppid(), os.umask(0))
print([(fd, stat.S_IFMT(os.fstat(int(fd)).st_mode)) for fd in os.listdir("/proc/self/fd")[:-1]], repr(sys.stdin.read()))
print([line for line in open("/proc/self/status") if line.startswith(("Sig", "Cap", "Threads")) and "SigQ" not in line])
print(open("/proc/self/cmdline").read(), open("/proc/self/oom_score_adj").read(), sum(map(str.isdigit, os.listdir("/proc"))))`;

const PROGRAMS = {
  "that looks around": LOOK_AROUND,
  "with a traceback": "def fail():\n    raise KeyError('é')\nfail()",
  "with a syntax error before much more code": `print(1\nx = = 2\n${"pass\n".repeat(6000)}`,
  "with Windows line ends and no last one":
    "#!/usr/bin/env python3\r\nimport os\r\nprint(os.access(__file__, os.X_OK))",
  "that leaves a process and a file":
    "import subprocess\nsubprocess.Popen(['sleep', '9'])\nopen('out', 'w').write('x')",
  "that is killed for memory": "print('a')\nheld = b'x' * (600 << 20)",
};

const answerOf = ({ outcome, exitCode, stdout, stderr, artifacts, leftoverProcesses, assurance }: Execution) => ({
  ...{ outcome, exitCode, stdout, stderr, artifacts, leftoverProcesses, assurance },
});

describe.skipIf(lacks("lab"))("a Python that has started ahead of its code", () => {
  let engine: LabEngine;
  let cold: LabServer;
  const fresh = async (request: ExecutionRequest) => answerOf(await cold.client.run({ image: TEST_IMAGE, ...request }));

  async function warmed(image = TEST_IMAGE) {
    const server = await startServer({ engines: { engine }, config: "pool: { size: 1 }" });
    onTestFinished(async () => void (await server.stop()));
    const run = (request: ExecutionRequest) => server.client.run({ image, ...request });
    await run({ code: "pass" });
    return { server, run };
  }

  beforeAll(async () => {
    engine = await sharedEngine("ok");
    cold = await startServer({ engines: { engine } });
  });
  afterAll(() => cold.stop());

  it("gives each program the answer that a fresh one gives", async () => {
    const { server, run } = await warmed();
    for (const [name, code] of Object.entries(PROGRAMS)) {
      const waiting = await waitingSandbox(server, engine);
      const execution = await run({ code });
      expect(execution.containerId, name).toBe(waiting);
      expect(answerOf(execution), name).toEqual(await fresh({ code }));
    }
  });

  it("is not given to a request that would have started it otherwise", async () => {
    const { server, run } = await warmed();
    const waiting = await waitingSandbox(server, engine);
    const execution = await run({ code: "import sys\nprint(sys.flags.optimize)", env: { PYTHONOPTIMIZE: "2" } });
    expect(execution.stdout).toBe("2\n");
    expect(execution.containerId).not.toBe(waiting);
  });

  it.each([
    ["has no mkfifo", "rm -f /bin/mkfifo /usr/bin/mkfifo"],
    ["prints as it starts", `echo 'print("hello")' >>$(python3 -c 'import sitecustomize as s; print(s.__file__)')`],
  ])("changes no answer in an image that %s", async (_name, line) => {
    const image = await derivedImage(engine, line, []);
    const { run } = await warmed(image);
    const expected = await fresh({ image, code: "print(1)" });
    expect(expected.stdout).toMatch(/1\n$/);
    for (let count = 0; count < 3; count++) expect(answerOf(await run({ code: "print(1)" }))).toEqual(expected);
  });
});
