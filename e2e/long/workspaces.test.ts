import { createHash, randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { Client } from "../../lib/client";
import { MIB, type ExecutionRequest } from "../../lib/contract";
import { derivedImage } from "../lab/derived-image";
import { lacks, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { withHostPrograms } from "../lab/host-programs";
import { queryDatabase } from "../lab/inspect-server";
import { containersOf, verdictOf } from "../lab/looking";
import { namedToken } from "../lab/named-token";
import { startServer, type LabServer } from "../lab/server";
import { shellImage } from "../lab/shell-images";

let engine: LabEngine;
let server: LabServer;
const images: string[] = [];

const stepsOf =
  (fixed: ExecutionRequest = {}, client: Client = server.client, workspace = randomBytes(6).toString("hex")) =>
  async (command: string, more: ExecutionRequest = {}) => {
    const execution = await client.run({ workspace, command, ...fixed, ...more });
    expect(execution.outcome, execution.summary).not.toBe("error");
    return execution;
  };
const textOf = async (workspace: string, path: string) => (await server.client.getFile(workspace, path)).text();

beforeAll(async () => {
  engine = await sharedEngine("ok");
  server = await startServer({ engines: { engine }, warm: true });
});
afterAll(async () => {
  await server.stop();
  for (const image of images) await engine.docker("rmi", "--force", image);
});

const MAKEFILE = { path: "Makefile", content: "app: source\n\tcp source app && chmod +x app\n" };
const TREE = `mkdir -p empty a/b locked; echo x >a/b/f; chmod 751 a/b/f; ln a/b/f hard; ln -s /etc/passwd out; ln -s a/b in
echo 1 >'back\\nslash é'; echo 2 >${"n".repeat(200)}; echo 3 >locked/f; chmod 555 locked; echo 4 >secret; chmod 0 secret`;
const DESCRIBE = `python3 -c '
import os
for top, folders, files in sorted(os.walk(".")):
    for name in sorted(folders + files):
        path = os.path.join(top, name); s = os.lstat(path)
        print(path, oct(s.st_mode), s.st_mtime_ns, os.path.islink(path) and os.readlink(path))'`;

describe.skipIf(lacks("lab")).each(["dash", "BusyBox 1.35", "BusyBox 1.38 or later"] as const)(
  "with the tools of %s",
  (shell) => {
    let image: string;
    beforeAll(async () => {
      const base = await shellImage(engine, shell);
      images.push((image = await withHostPrograms(engine, base, ["make", "git"])), base);
    });

    it("a workspace gives back every mode, time, link and empty folder", async () => {
      const step = stepsOf({ image });
      const first = await step(`${TREE}; ${DESCRIBE}`);
      expect(first).toMatchObject({ stderr: "", workspaceNotSaved: null });
      expect(first.stdout).toContain("./out 0o120777");
      expect(await step(DESCRIBE)).toMatchObject({ stdout: first.stdout, artifacts: [], artifactsOmitted: null });
      expect((await step("chmod 600 secret; cat hard in/f back* nn* locked/f secret")).stdout).toBe(
        "x\nx\n1\n2\n3\n4\n",
      );
    });

    it("make rebuilds what was edited, and nothing else, however fast the steps come", async () => {
      const step = stepsOf({ image });
      await step("echo 'echo 0' >source; make", { files: [MAKEFILE] });
      for (const count of [1, 2, 3]) {
        await step(`touch app; sleep 0.02; echo 'echo ${count}' >source`);
        expect((await step("make -s && ./app")).stdout).toBe(`${count}\n`);
      }
      expect((await step("make -s && ./app", { files: [{ path: "source", content: "echo sent" }] })).stdout).toBe(
        "sent\n",
      );
      expect((await step("make")).stdout).toContain("up to date");
    });

    it("a git repository and a virtual environment go on working, and are no artifacts", async () => {
      const step = stepsOf({
        image,
        env: { EMAIL: "test@example.org", GIT_AUTHOR_NAME: "t", GIT_COMMITTER_NAME: "t" },
      });
      const first =
        await step(`mkdir r; cd r; git init -q 2>/dev/null; echo 1 >f; git add f; git -c maintenance.auto=false commit -qm one
      python3 -m venv --without-pip ../v; echo 'x = 7' >"$(echo ../v/lib/*/site-packages)/mine.py"`);
      expect(first).toMatchObject({ stderr: "", artifacts: [{ path: "r/f" }], artifactsOmitted: null });
      const second = await step(
        "cd r; git status --short; git log --format=%s; ../v/bin/python -c 'import mine; print(mine.x)'",
      );
      expect(second).toMatchObject({ stdout: "one\n7\n", stderr: "" });
    });

    it("make is right in an image that can set no fraction of a second", async () => {
      const id = await engine.run("--network", "none", image, "sh", "-c", "rm /usr/bin/python* /usr/bin/node*");
      await engine.docker("wait", id);
      images.unshift(await engine.docker("commit", id));
      await engine.docker("tag", images[0]!, "limitproof-test/bare");
      await engine.docker("rm", id);
      const step = stepsOf({ image: "limitproof-test/bare" });
      await step("echo 'echo old' >source; make; sleep 0.02; echo 'echo new' >source", { files: [MAKEFILE] });
      expect((await step("make -s && ./app")).stdout).toBe("new\n");
    });
  },
);

describe("a step", () => {
  it("leaves the files that it was sent, however it ends", async () => {
    const step = stepsOf();
    const files = [{ path: "sol.py", content: "print('kept')" }];
    expect((await step("touch half; sleep 20", { files, timeoutMs: 200 })).outcome).toBe("timed-out");
    expect((await step("ls; python3 -c 'import sol'")).stdout).toBe("sol.py\nkept\n");
  });

  it("saves changes that leave a file's size and time as they were", async () => {
    const step = stepsOf();
    await step("mkdir a b; echo 1 >a/f; echo 2 >b/f; echo 3 >timed; echo 4 >mapped; touch -d @1000 */f timed");
    await step(`mv a t; mv b a; mv t b; echo 5 >timed; touch -d @1000 timed
      python3 -c 'import mmap; f = open("mapped", "r+b"); m = mmap.mmap(f.fileno(), 0); m[0] = m[0] + 2'`);
    expect((await step("cat a/f b/f timed mapped")).stdout).toBe("2\n1\n5\n6\n");
  });

  it("that finds its many files already in a warm sandbox sees later changes, and nobody else gets that sandbox", async () => {
    const { client } = server;
    const step = stepsOf({}, client, "staged");
    await step("mkdir d e; cd d; seq 300 | xargs touch; echo old >../f; ln -s /dev/shm ../link");
    const holds = async () => {
      const tops = (await containersOf(server, engine)).map((id) =>
        engine.docker("exec", id, "ls", "/tmp").catch(() => ""),
      );
      return (await Promise.all(tops)).filter((top) => top.includes("link"));
    };
    await expect
      .poll(async () => [(await client.listSandboxes()).length, ...(await holds())])
      .toEqual([0, "d\ne\nf\nlink"]);
    const other = await namedToken(server, "neighbour", "run");
    for (const each of [stepsOf({}, other.client, "staged"), stepsOf()]) expect((await each("ls -A")).stdout).toBe("");

    await client.putFile("staged", "f", "new\n");
    await client.deleteFile("staged", "d/7");
    const files = ["link/x", "e"].map((path) => ({ path, content: "sent\n" }));
    const next = await step("cat f link/x e; ls d | wc -l; ls /dev/shm", { files });
    expect(next).toMatchObject({ stdout: "new\nsent\nsent\n299\n", artifacts: [], assurance: "held" });
  });

  it("is told which tool its image lacks", async () => {
    const image = await derivedImage(engine, "rm /usr/bin/tar", []);
    expect(await server.client.run({ image, workspace: "no-tar", code: "1" })).toMatchObject({
      outcome: "error",
      cause: { code: "image-unusable", message: expect.stringContaining("has no tar") },
    });
  });

  it("works at the lowest PID limit", async () => {
    const step = stepsOf({ image: TEST_IMAGE, limits: { pids: 8 } });
    await step("echo x >f");
    expect((await step("cat f")).stdout).toBe("x\n");
  });
});

describe("a workspace's files", () => {
  it("take 100 MiB from a run token, which strict can read, and show the room in the verdicts", async () => {
    const { client } = await namedToken(server, "uploader", "run");
    const hash = createHash("sha256");
    const chunks = function* () {
      for (let count = 0; count < 100; count++) {
        const chunk = randomBytes(MIB);
        hash.update(chunk);
        yield chunk;
      }
    };
    const stored = await client.putFile(
      "large",
      "in/data.bin",
      Readable.toWeb(Readable.from(chunks())) as ReadableStream,
    );
    expect(stored).toMatchObject({ sizeBytes: 100 * MIB, sha256: hash.digest("hex") });

    const code = "import hashlib; print(hashlib.sha256(open('in/data.bin', 'rb').read()).hexdigest())";
    const execution = await client.run({ workspace: "large", code });
    expect(execution).toMatchObject({ stdout: `${stored.sha256}\n`, assurance: "held", artifactsOmitted: null });
    expect(verdictOf(execution, "tmpfs").asked).toMatchObject({ value: (16 + 256) * MIB });
    expect(verdictOf(execution, "memory").effective).toMatchObject({ value: (256 + 96) * MIB });

    const back = createHash("sha256");
    for await (const chunk of (await client.getFile("large", "in/data.bin")).body!) back.update(chunk);
    expect(back.digest("hex")).toBe(stored.sha256);
    await client.deleteFile("large", "in");
    expect(
      await queryDatabase(server.dataDir, "SELECT count(*) FROM WorkspaceChunk WHERE workspace = 'uploader/large'"),
    ).toEqual([0]);
  });

  it("are listed, read and deleted by any name, and no link is followed", async () => {
    const { client } = server;
    const odd = 'a b/100%é#?"\\.txt';
    await client.putFile("named", odd, "odd");
    await client.putFile("named", "run", "echo ran", { mode: "750" });
    await client.putFile("named", "nothing", "");
    expect((await stepsOf({}, client, "named")("./run; ln -s /etc/passwd link; ln -s /etc etc")).stdout).toBe("ran\n");
    expect(await client.listFiles("named", { depth: 1 })).toMatchObject([
      { path: "a b", type: "folder" },
      { path: "etc", type: "link" },
      { path: "link", type: "link", target: "/etc/passwd" },
      { path: "nothing", sizeBytes: 0 },
      { path: "run", mode: "750" },
    ]);
    expect([await textOf("named", odd), await textOf("named", "nothing")]).toEqual(["odd", ""]);
    await expect(client.getFile("named", "link")).rejects.toMatchObject({ status: 409 });
    await expect(client.getFile("named", "etc/passwd")).rejects.toMatchObject({ status: 404 });
    await expect(client.putFile("named", "etc/passwd", "x")).rejects.toMatchObject({ status: 409 });
    await expect(client.putFile("named", "a b", "x")).rejects.toMatchObject({ status: 409 });
    expect((await server.fetch("/api/v1/workspaces/named/files/..%2Fx", { method: "PUT", body: "x" })).status).toBe(
      400,
    );
    await client.deleteFile("named", odd);
    expect(await client.listFiles("named", { under: "a b" })).toEqual([]);
    await expect(client.deleteFile("never", "x")).rejects.toMatchObject({ status: 404 });
  });

  it("are their token's own", async () => {
    const [ann, bob] = [await namedToken(server, "ann", "run"), await namedToken(server, "bob", "run")];
    await ann.client.putFile("w", "f", "private");
    await expect(bob.client.getFile("w", "f")).rejects.toMatchObject({ status: 404 });
    await expect(bob.client.getFile("w", "f", { caller: "ann" })).rejects.toMatchObject({ status: 403 });
    await expect(bob.client.putFile("w", "f", "x", { caller: "ann" })).rejects.toMatchObject({ status: 403 });
    expect(await (await server.client.getFile("w", "f", { caller: "ann" })).text()).toBe("private");
  });

  it("are refused past the quota, and leave what was there", async () => {
    const small = await startServer({ engines: { engine }, config: "workspaces: { maxSize: 1m }" });
    onTestFinished(() => small.stop().then(() => {}));
    const { client } = small;
    await client.putFile("w", "f", randomBytes(700_000));
    const refused = { status: 413, message: expect.stringContaining("1 MiB") };
    await expect(client.putFile("w", "f", randomBytes(8 * MIB))).rejects.toMatchObject(refused);
    await expect(client.putFile("w", "f", new Blob([randomBytes(8 * MIB)]).stream())).rejects.toMatchObject(refused);
    await expect(client.putFile("w", "g", randomBytes(700_000))).rejects.toMatchObject(refused);
    expect(await client.listFiles("w")).toMatchObject([{ path: "f", sizeBytes: 700_000 }]);
  });
});
