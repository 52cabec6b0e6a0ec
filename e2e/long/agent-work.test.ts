import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { MIB } from "../../lib/contract";
import { folderWith, startCommand } from "../lab/commands";
import { lacks, sharedEngine } from "../lab/engines";
import { call } from "../lab/mcp-call";
import { CLI, startServer, type LabServer } from "../lab/server";

const ROW = `north,3,${"x".repeat(91)}\nsouth,1,${"y".repeat(91)}\n`;
const PAIRS = Math.ceil((50 * MIB) / ROW.length);

let server: LabServer;
let folder: string;

beforeAll(async () => {
  folder = folderWith();
  mkdirSync(join(folder, "data"));
  // A fresh install: no policy file, and the token that the server made, in a data folder below the shared one.
  server = await startServer({
    engines: { engine: await sharedEngine("ok") },
    warm: true,
    token: null,
    dataDir: join(folder, "data"),
  });
});
afterAll(() => server.stop());

describe("a model with limitproof mcp --dir", () => {
  const client = new Client({ name: "test", version: "1" });
  const said = async (tool: string, input: Record<string, unknown>) =>
    (await call(client, tool, input)).texts.join("\n");

  beforeAll(async () => {
    const env = { LIMITPROOF_DATA: server.dataDir };
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp", "--dir", folder], env }),
    );
    return () => client.close();
  });

  it("loads a 50 MiB CSV once, asks three questions, survives a timeout, and gets a file back", async () => {
    writeFileSync(join(folder, "sales.csv"), `region,units,note\n${ROW.repeat(PAIRS)}`);
    expect(await said("copy_in", { path: "sales.csv", workspace: "sales" })).toContain(
      "1 file (50 MiB) to /tmp/sales.csv",
    );
    const step = (code: string, more = {}) => said("run_code", { repl: "sales", code, ...more });
    const load = "import csv, sys\nrows = [(sys.intern(r[0]), r[1]) for r in csv.reader(open('sales.csv'))][1:]";
    expect(await step(load, { workspace: "sales" })).toMatch(/^Exited 0 .*\nThis was step 1.*\n\d+ limits held/);
    expect(await step("len(rows)")).toMatch(new RegExp(`value:\n${2 * PAIRS}$`));
    expect(await step("sorted({region for region, _ in rows})")).toContain("['north', 'south']");
    expect(await step("total = sum(int(units) for _, units in rows); total")).toContain(`value:\n${4 * PAIRS}`);
    expect(await step("while True: pass", { timeoutMs: 300 })).toMatch(/^Stopped at its .* Its variables are kept\./);
    await step("print(total, file=open('total.txt', 'w'))");
    await said("copy_out", { workspace: "sales", path: "total.txt", to: "out/total.txt" });
    expect(readFileSync(join(folder, "out/total.txt"), "utf8")).toBe(`${4 * PAIRS}\n`);
    expect(await said("end_repl", { repl: "sales" })).toBe("It has ended.");
  });

  it("reaches nothing outside that folder, nor the server's token, and replaces nothing unasked", async () => {
    const outside = folderWith({ secret: "outside" });
    mkdirSync(join(folder, "project"));
    writeFileSync(join(folder, "project/mine"), "mine");
    symlinkSync(outside, join(folder, "project/out"));
    symlinkSync(join(outside, "new"), join(folder, "dangling"));
    const workspace = "guarded";
    for (const path of [join(outside, "secret"), "../x", "project/out/secret", "data/admin-token"]) {
      expect(await said("copy_in", { path, workspace })).toContain("is not in the shared folder");
    }
    expect(await said("copy_in", { path: "project", workspace })).toMatch(/^Copied 1 file .*Left out.*"project\/out"/);
    await said("run_code", {
      workspace,
      language: "shell",
      code: "echo theirs >project/mine; mkdir project/out; touch project/out/f",
    });
    for (const to of ["project/out/new", "dangling", "data/admin-token", ".git/hooks/pre-commit", "project/mine"]) {
      expect(
        (await call(client, "copy_out", { workspace, path: "project/mine", to, overwrite: to !== "project/mine" }))
          .isError,
      ).toBe(true);
    }
    expect((await call(client, "copy_out", { workspace, path: "project", overwrite: true })).isError).toBe(true);
    expect([
      readFileSync(join(folder, "project/mine"), "utf8"),
      existsSync(join(outside, "new")),
      existsSync(join(outside, "f")),
    ]).toEqual(["mine", false, false]);
  });

  it("is offered only what can run, by its real version", async () => {
    const { description } = (await client.listTools()).tools[0]!;
    const version = (await said("run_code", { code: "import platform; print(platform.python_version())" }))
      .trim()
      .split("\n")
      .at(-1);
    expect(description).toContain(`python ${version}, node `);
    expect(description).not.toContain("- data:");
    expect(description!.length).toBeLessThan(2000);
  });

  it.each([
    [{ code: "b'x' * (300 << 20)" }, "This token cannot raise limits.memory"],
    [{ code: "import pandas" }, "Nothing can be installed here"],
    [{ code: "import socket; socket.getaddrinfo('name.invalid', 80)" }, "has no network, so a retry will fail too"],
    [{ language: "shell", code: "sleep 20 >/dev/null 2>&1 &" }, "1 background process ended with the program"],
    [{ code: "open('/etc/x', 'w')" }, "Only the working folder"],
    [{ code: "1", workspace: "unheard-of" }, "The workspace is new"],
    [{ code: "import os; os._exit(1)", repl: "brief" }, "Its variables are lost"],
  ])("is told how to go on after %j", async (input, advice) => {
    expect((await call(client, "run_code", input)).texts[0]).toContain(advice);
  });
});

describe("the command line", () => {
  const cli = (cwd: string, ...args: string[]) =>
    startCommand([process.execPath, CLI, ...args], { cwd, env: { LIMITPROOF_DATA: server.dataDir } }).ended;

  it("copies files and folders in and out, as cp would place them", async () => {
    const cwd = folderWith({ "é 1.csv": "a" });
    mkdirSync(join(cwd, "src/deep"), { recursive: true });
    writeFileSync(join(cwd, "src/run"), "echo ran");
    writeFileSync(join(cwd, "src/deep/f"), "f");
    for (const args of [
      ["é 1.csv", "w:"],
      ["src", "w:"],
      ["é 1.csv", "w:src"],
      ["src/.", "w:copy"],
      ["é 1.csv", "w:renamed"],
    ]) {
      expect(await cli(cwd, "cp", ...args)).toMatchObject({ code: 0 });
    }
    const files = (await server.client.listFiles("w")).filter(({ type }) => type === "file");
    expect(files.map(({ path }) => path)).toEqual([
      "copy/deep/f",
      "copy/run",
      "renamed",
      "src/deep/f",
      "src/run",
      "src/é 1.csv",
      "é 1.csv",
    ]);
    expect((await cli(cwd, "workspace", "files", "w", "copy")).stdout).toMatch(/644 +8 B .* copy\/run/);
    expect((await cli(cwd, "cp", "w:copy", ".")).code).toBe(0);
    expect(readFileSync(join(cwd, "copy/deep/f"), "utf8")).toBe("f");
    expect(await cli(cwd, "cp", "w:src", ".")).toMatchObject({ code: 1, stderr: expect.stringContaining("--force") });
    expect(await cli(cwd, "cp", "w:renamed", "-")).toMatchObject({ code: 0, stdout: "a" });
    expect(await cli(cwd, "cp", "missing", "w:")).toMatchObject({
      code: 1,
      stderr: "limitproof: missing: no such file or directory\n",
    });
  });

  it("runs steps of a REPL, lists it and ends it", async () => {
    const cwd = folderWith();
    await cli(cwd, "run", "--repl", "r", "--language", "node", "--code", "const x = 6");
    expect(await cli(cwd, "run", "--repl", "r", "--code", "console.log('a'); x * 7")).toEqual({
      code: 0,
      stdout: "a\n42\n",
      stderr: "",
    });
    expect((await cli(cwd, "repl", "list")).stdout).toMatch(/r +admin +node +2 +idle/);
    expect((await cli(cwd, "repl", "delete", "r")).code).toBe(0);
    expect(await server.client.listRepls()).toEqual([]);
  });
});

it.skipIf(lacks("python3"))(
  "the Python client that the server serves runs, follows, steps and moves files",
  async () => {
    const cwd = folderWith({
      "limitproof.py": await (await server.fetch("/api/v1/limitproof.py")).text(),
      "use.py": `import io, os
from limitproof import ApiError, Client
client = Client()
print(client.run("print('é', input())", stdin="in")["stdout"], end="")
events = []
started = client.run(command="echo a; sleep 0.2; echo b; exit 3", wait=False)
print(client.follow(started["id"], events.append)["exitCode"], "".join(e["data"]["text"] for e in events if e["type"] == "output").split())
open("large", "wb").write(os.urandom(20 << 20))
client.upload("py", "a b/100%#?", "large")
with client.repl("py", workspace="py") as repl:
    repl.run("data = open('a b/100%#?', 'rb').read()")
    print(repl.run("open('back', 'wb').write(data)")["results"], repl.run("1 / 0")["error"]["name"])
client.download("py", "back", "copy")
print(open("copy", "rb").read() == open("large", "rb").read(), [f["path"] for f in client.list_files("py")], client.list_repls())
for wrong in lambda: client.get_file("py", "no"), lambda: Client(token="wrong").put_file("py", "f", io.BytesIO(bytes(30 << 20))):
    try: wrong()
    except ApiError as error: print(error.status, error.code)
`,
    });
    const env = {
      LIMITPROOF_URL: server.url,
      LIMITPROOF_TOKEN: (await server.client.createToken({ name: "python", scope: "run" })).secret,
      PYTHONUTF8: "1",
    };
    expect(await startCommand(["python3", "-S", "use.py"], { cwd, env }).ended).toEqual({
      code: 0,
      stderr: "",
      stdout: `é in
3 ['a', 'b']
[{'text/plain': '20971520'}] ZeroDivisionError
True ['a b', 'a b/100%#?', 'back'] []
404 not-found
401 unauthorized
`,
    });
  },
);
