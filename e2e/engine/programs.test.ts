import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { LIMIT_NAMES, MIB, type ExecutionRequest } from "../../lib/contract";
import { sha256 } from "../../lib/util/sha256";
import { derivedImage } from "../lab/derived-image";
import { lacks, privateEngine, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { limitsThatAre, verdictOf } from "../lab/looking";
import { startServer, type LabServer } from "../lab/server";

let engine: LabEngine;
let server: LabServer;
const run = (request: ExecutionRequest) => server.client.run({ image: TEST_IMAGE, ...request });

beforeAll(async () => {
  engine = await sharedEngine("ok");
  server = await startServer({ engines: { engine }, warm: true });
});
afterAll(() => server.stop());

describe("an ordinary program", () => {
  it("runs with every strict limit enforced, and its usage is its own", async () => {
    const execution = await run({ code: "print(6*7)" });
    expect(execution).toMatchObject({
      outcome: "exited",
      exitCode: 0,
      stdout: "42\n",
      assurance: "held",
      artifacts: [],
    });
    expect(limitsThatAre(execution, "enforced")).toEqual(
      LIMIT_NAMES.filter((name) => !["cpuset", "io", "openFiles"].includes(name)),
    );
    expect(verdictOf(execution, "cpu").evidence).toContainEqual(expect.objectContaining({ source: "kernel" }));
    expect(execution.usage).toMatchObject({ oomKills: 0, forksRefused: 0 });
    expect(execution.usage.cpuMs).toBeGreaterThan(0);
    expect(execution.usage.peakMemoryBytes).toBeGreaterThan(MIB);
  });

  it.skipIf(lacks("lab"))("is read from the host, however late the engine learns its PID", async () => {
    const executions = await Promise.all(Array.from({ length: 4 }, () => run({ command: ["true"] })));
    const evidence = executions.flatMap(({ verdicts }) => verdicts.flatMap((verdict) => verdict.evidence));
    expect(evidence.filter(({ inside }) => inside)).toEqual([]);
    expect(evidence.filter(({ key }) => key === "proc/mountinfo")).not.toEqual([]);
  });

  it.each([{}, { workspace: "leaving" }])("lets its sandbox leave unkilled, with %o", async (more) => {
    const { containerId, createdAt } = await run({ code: "open('out', 'w').write('x')", ...more });
    const only = ["--filter", `container=${containerId}`, "--since", createdAt, "--format", "{{.Action}}"];
    const events = () => engine.docker("events", ...only, "--until", new Date().toISOString());
    await expect.poll(events).toContain("destroy");
    expect((await events()).split("\n")).not.toContain("kill");
  });

  it("counts the CPU time that the program itself counts", async () => {
    const { stdout, usage } = await run({
      code: "import time\nwhile time.process_time() < 0.3: pass\nprint(time.process_time())",
    });
    expect(Math.abs(usage.cpuMs! - Number(stdout) * 1000)).toBeLessThan(100);
  });

  it("feels each isolation limit", async () => {
    const code = `import errno, os, socket
def attempt(act):
    try: act()
    except OSError as error: print(errno.errorcode[error.errno])
attempt(lambda: open("/x", "w"))
attempt(lambda: open("big", "wb").write(bytes(17 << 20)))
os.remove("big")
attempt(lambda: os.setuid(0))
print(os.getuid(), os.getcwd(), os.environ["HOME"])`;
    expect((await run({ code })).stdout).toBe("EROFS\nENOSPC\nEPERM\n65534 /tmp /tmp\n");
  });

  it.each<[string, ExecutionRequest, string]>([
    ["Node", { language: "node", code: "console.log(require('node:path').sep)" }, "/\n"],
    ["a Node module", { language: "node", code: "import p from 'node:path'; console.log(await p.sep)" }, "/\n"],
    ["Node with a BOM and a shebang", { language: "node", code: "\uFEFF#!/usr/bin/env node\r\nconsole.log(1)" }, "1\n"],
    [
      "shell with a BOM and CRLF",
      { language: "shell", code: "\uFEFF#!/bin/sh\r\nif true; then\r\necho é\r\nfi\r\n" },
      "é\n",
    ],
    ["shell whose lines end in CR alone", { language: "shell", code: "#!/bin/sh\recho ran\r" }, "ran\n"],
    ["Python with a BOM and CRLF", { code: "\uFEFFif 1:\r\n\tprint('é✓')\r\n" }, "é✓\n"],
    [
      "Python that names another encoding",
      { code: "#!/bin/python\n# -*- coding: latin-1 -*-\nprint(len('é'))" },
      "1\n",
    ],
    ["an empty program", { code: "" }, ""],
    [
      "multiprocessing",
      { code: "import multiprocessing as m\nif __name__ == '__main__': print(m.Pool(2).map(abs, [-1, -2]))" },
      "[1, 2]\n",
    ],
    [
      "localhost",
      {
        code: "import socket\ns = socket.create_server(('localhost', 0))\nsocket.create_connection(s.getsockname())\nprint('up')",
      },
      "up\n",
    ],
    [
      "a command's arguments",
      { command: ["printf", "%s|", "a b", "$(id)", "it's\nhere", ""] },
      "a b|$(id)|it's\nhere||",
    ],
    ["a shell line", { command: "echo $OMP_NUM_THREADS | cat" }, "1\n"],
    [
      "a script among its files",
      { command: ["./bin/go"], files: [{ path: "bin/go", content: "#!/bin/sh\necho went" }] },
      "went\n",
    ],
    [
      "a file with the code's usual name",
      { code: "import main", files: [{ path: "main.py", content: "print(5)" }] },
      "5\n",
    ],
    ["/dev/stdout", { language: "shell", code: "cat /dev/stdin >/dev/stdout", stdin: "a\n" }, "a\n"],
  ])("works: %s", async (_name, request, stdout) => {
    expect(await run(request)).toMatchObject({ outcome: "exited", exitCode: 0, stdout, stderr: "", artifacts: [] });
  });

  it("is, byte for byte, what is stored and hashed, however its file was saved", async () => {
    const code = "\uFEFFpython3 -c \"import hashlib as h; print(h.sha256(open('$0', 'rb').read()).hexdigest())\"\r\n";
    const { stdout, codeSha256, request } = await run({ language: "shell", code });
    expect([stdout.trim(), sha256(request.code!)]).toEqual([codeSha256, codeSha256]);
  });

  it("keeps the files that it made before it was stopped at its output limit", async () => {
    const execution = await run({ command: "echo kept >made; yes | head -c 20000000; sleep 20" });
    expect(execution).toMatchObject({ truncated: true, artifacts: [{ path: "made" }], artifactsOmitted: null });
  });

  it("is told of the cap on files, when it makes more", async () => {
    const execution = await run({ code: "for n in range(5000): open(f'f{n}', 'w').close()" });
    expect(execution).toMatchObject({ exitCode: 1, summary: expect.stringContaining("4,096") });
  });

  it("gets its variables exactly, and their values are not stored", async () => {
    const SECRET = `it's "$(id)" \\n\n\`x\` ${randomBytes(8).toString("hex")}\n`;
    const execution = await run({
      code: "import os, hashlib\nprint(hashlib.sha256(os.environb[b'SECRET']).hexdigest())",
      env: { SECRET },
    });
    expect(execution.stdout).toBe(`${sha256(SECRET)}\n`);
    expect(execution.request.env).toEqual(["SECRET"]);
    expect(JSON.stringify(execution)).not.toContain(SECRET.slice(-17, -1));
  });

  it.each([0, 2 * MIB])("reads exactly the caller's %i bytes of stdin", async (size) => {
    const bytes = randomBytes(size);
    const code = "import sys, hashlib\nprint(hashlib.sha256(sys.stdin.buffer.read()).hexdigest())";
    expect((await run({ code, stdin: bytes.toString("base64"), stdinEncoding: "base64" })).stdout).toBe(
      `${sha256(bytes)}\n`,
    );
  });

  it("keeps all of its output when it leaves its stdin unread", async () => {
    const execution = await run({ code: "print('x' * 500_000)", stdin: "y".repeat(4 * MIB) });
    expect([execution.outcome, execution.stdout.length]).toEqual(["exited", 500_001]);
  });

  it("keeps its streams apart, and bytes that are not text", async () => {
    const { id, stderr, exitCode } = await run({
      code: "import os\nos.write(1, b'\\xff\\x00a')\nos.write(2, b'oops')\nexit(3)",
    });
    expect([stderr, exitCode]).toEqual(["oops", 3]);
    const { items } = await server.client.listEvents(id);
    expect(items.map(({ data }) => data)).toContainEqual(expect.objectContaining({ stream: "stdout", base64: "/wBh" }));
  });

  it("shows its output while it runs, and has a curve", async () => {
    const { id } = await run({ code: "import time\nprint('first')\ntime.sleep(25)", wait: false });
    let [text, samples] = ["", 0];
    for await (const message of server.client.watchExecution(id)) {
      if (message.type === "events")
        text += message.data.items.map(({ data }) => ("text" in data ? data.text : "")).join("");
      if (message.type === "samples") samples += message.data.items.length;
      if (text === "first\n" && samples > 4) await server.client.killExecution(id);
    }
    expect(await server.client.getExecution(id)).toMatchObject({
      outcome: "killed",
      summary: expect.stringContaining("by admin"),
    });
  });
});

describe("an image", () => {
  it("works whatever its entrypoint, user and folder, and its volume gets a size", async () => {
    const changes = ['ENTRYPOINT ["false"]', "USER 1234", "WORKDIR /root/app", "VOLUME /data", "ENV FROM_IMAGE=yes"];
    const image = await derivedImage(engine, "mkdir -m 777 /data; mkdir -p /root/app; chmod 700 /root", changes);
    const execution = await run({ image, command: "echo $FROM_IMAGE; head -c 20000000 /dev/zero >/data/big" });
    expect(execution).toMatchObject({
      stdout: "yes\n",
      stderr: expect.stringContaining("No space left"),
      assurance: "held",
    });
  });

  it("that lacks the interpreter or a shell is an error that says so", async () => {
    const image = await derivedImage(engine, "rm $(command -v node)", []);
    expect(await run({ image, language: "node", code: "1" })).toMatchObject({
      outcome: "error",
      cause: { code: "no-interpreter" },
    });
    const bare = await derivedImage(engine, "true", ["ENV PATH=/nowhere"]);
    expect(await run({ image: bare, code: "1" })).toMatchObject({
      outcome: "error",
      cause: { code: "image-unusable" },
    });
  });

  it.skipIf(lacks("lab"))("is not blamed for a program that the engine lacks", async () => {
    const broken = await privateEngine({
      flags: ["--add-runtime", "ghost=absent-runtime", "--default-runtime", "ghost"],
    });
    onTestFinished(() => broken.down());
    const other = await startServer({ engines: { broken } });
    onTestFinished(async () => void (await other.stop()));
    expect(await other.client.run({ image: TEST_IMAGE, code: "1" })).toMatchObject({
      outcome: "error",
      cause: { code: "engine-error", message: expect.stringContaining('"absent-runtime": executable file not found') },
    });
  });

  // A lab engine has no network, so its pull fails without reaching anything.
  it.skipIf(lacks("lab"))("that cannot be pulled is an error with a fix", async () => {
    expect(await run({ image: "absent:1", code: "1" })).toMatchObject({
      outcome: "error",
      assurance: "not-run",
      cause: { code: "image-missing" },
      fix: { commands: ["docker pull absent:1"] },
    });
  });
});

describe("files", () => {
  // Each is followed by a digit, which an escape must not swallow.
  const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => [byte, 0x37]).flat());

  it("go in exactly, and new or changed ones come back", async () => {
    const blob = randomBytes(MIB);
    const files = [
      { path: "in/it's a $blob", content: blob.toString("base64"), encoding: "base64" as const },
      { path: "-same.txt", content: "same" },
      { path: "empty", content: "" },
      { path: "every-byte", content: EVERY_BYTE.toString("base64"), encoding: "base64" as const },
      { path: "changed.txt", content: "old" },
    ];
    const code = `import os, shutil
os.makedirs("out/.deep")
shutil.copy("in/it's a $blob", "out/.deep/cöpy 100%#?")
open("changed.txt", "a").write("er")
open("two\\nlines", "w").close()
os.chmod("changed.txt", 0); os.chmod("out/.deep", 0)`;
    const { id, artifacts, artifactsOmitted } = await run({ code, files });
    expect(artifacts.map(({ path }) => path)).toEqual(["changed.txt", "out/.deep/cöpy 100%#?", "two\nlines"]);
    expect([artifacts[1]?.sha256, artifactsOmitted]).toEqual([sha256(blob), null]);
    expect(blob.equals(await server.client.getArtifact(id, "out/.deep/cöpy 100%#?"))).toBe(true);
    expect(await server.client.getArtifact(id, "two\nlines")).toHaveLength(0);
  });

  it("that are links or pipes are named and never followed", async () => {
    const code = "import os\nos.symlink('/etc/passwd', 'file')\nos.symlink('/etc', 'folder')\nos.mkfifo('pipe')";
    expect(await run({ code })).toMatchObject({
      artifacts: [],
      artifactsOmitted: { code: "not-regular", message: expect.stringContaining('"file", "folder" and "pipe"') },
    });
  });

  it("past a cap are reported", async () => {
    const code = "open('a-sparse', 'w').truncate(1 << 40)\nfor n in range(101): open(f'f{n}', 'w').close()";
    const { artifacts, artifactsOmitted } = await run({ code });
    expect(artifacts).toHaveLength(100);
    expect(artifactsOmitted).toMatchObject({
      code: "over-cap",
      message: expect.stringContaining('"a-sparse" and "f99"'),
    });
  });

  it("cannot run in the dashboard's origin", async () => {
    const { id } = await run({ command: "for f in a.html a.svg a.png; do echo '<script>1</script>' >$f; done" });
    const types = { "a.html": "application/octet-stream", "a.svg": "application/octet-stream", "a.png": "image/png" };
    for (const [path, type] of Object.entries(types)) {
      const { headers } = await server.fetch(`/api/v1/executions/${id}/artifacts/${path}`);
      expect(Object.fromEntries(headers)).toMatchObject({
        "content-type": type,
        "x-content-type-options": "nosniff",
        "content-security-policy": "sandbox; default-src 'none'",
      });
    }
  });
});
