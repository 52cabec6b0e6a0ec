import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { MIB, shellQuote, type Execution } from "../../lib/contract";
import { folderWith, startCommand, type CommandOptions } from "../lab/commands";
import { lacks, sharedEngine, TEST_IMAGE } from "../lab/engines";
import { eventually } from "../lab/looking";
import { CLI, startServer, type LabServer } from "../lab/server";
import { webhookReceiver } from "../lab/webhook-receiver";

let server: LabServer;

/** With no address and no token: it has only the data folder to go by. */
const start = (args: string[], options: CommandOptions = {}) =>
  startCommand([process.execPath, CLI, ...args], {
    ...options,
    env: { LIMITPROOF_DATA: server.dataDir, ...options.env },
  });
const cli = (args: string[], options?: CommandOptions) => start(args, options).ended;
const json = async (...args: string[]) => JSON.parse((await cli([...args, "--json"])).stdout);
const labelled = (label: string) => eventually(async () => (await server.client.listExecutions({ label })).items[0]);

beforeAll(async () => {
  const engines = {
    ok: await sharedEngine("ok"),
    ...(lacks("lab") ? {} : { "no-cpu": await sharedEngine("no-cpu") }),
  };
  server = await startServer({ engines, token: null });
});
afterAll(() => server.stop());

describe("limitproof run", () => {
  it("is a filter: exact bytes in and out, streams apart, the program's exit code, and no word of its own", async () => {
    const input = Buffer.from([0x61, 0xff, 0x00, 0x1b, 0x0d, 0x0a]);
    const run = start(["run", "copy.sh"], {
      cwd: folderWith({ "copy.sh": "cat\r\necho oh >&2\r\nexit 7\r\n" }),
      input,
    });
    expect(await run.ended).toMatchObject({ code: 7, stderr: "oh\n" });
    expect(run.stdout()).toEqual(input);
  });

  it("takes Docker's spellings, and code on standard input", async () => {
    const flags = `--image ${TEST_IMAGE} --memory 64m --cpus 0.25 --pids-limit 20 -e A=b=c -e MINE --json`.split(" ");
    const input = "import os\nprint(os.environ['A'], os.environ['MINE'], os.environ['OMP_NUM_THREADS'])";
    const { stdout } = await cli(["run", "-", ...flags], { input, env: { MINE: "inherited" } });
    expect(JSON.parse(stdout)).toMatchObject({
      stdout: "b=c inherited 1\n",
      assurance: "held",
      request: { image: TEST_IMAGE, limits: { memory: 64 * MIB, cpu: 0.25, pids: 20 } },
    });
  });

  it("sends files, saves what comes back, and replaces nothing", async () => {
    const cwd = folderWith({ "in.txt": "b\na\n" });
    const args = ["run", "--command", "mkdir d; sort in.txt >d/sorted", "--file", "in.txt", "--output", "out"];
    expect(await cli(args, { cwd })).toEqual({ code: 0, stdout: "", stderr: "" });
    expect(readFileSync(join(cwd, "out/d/sorted"), "utf8")).toBe("a\nb\n");
    expect(await cli(args, { cwd })).toMatchObject({ code: 125, stderr: expect.stringContaining("out is not empty") });

    symlinkSync("../in.txt", join(cwd, "out/link"));
    const linked = await cli(["run", "--command", "true", "--file", "out"], { cwd });
    expect(linked).toMatchObject({ code: 125, stderr: expect.stringContaining("out/link is a link") });
  });

  it.each([
    [124, "time limit", ["--command", "sleep 25", "--timeout", "200ms"]],
    [137, "32 MiB memory limit", ["--code", "b'x' * 2**27", "--memory", "32m"]],
    [125, '--memory: "256x" is not a size; try 256m', ["--code", "1", "--memory", "256x"]],
    [125, "unknown option '--privileged'", ["--code", "1", "--privileged"]],
    [125, "absent.py: no such file", ["absent.py"]],
  ])("exits %i and says: %s", async (code, words, args) => {
    expect(await cli(["run", ...args])).toEqual({ code, stdout: "", stderr: expect.stringContaining(words) });
  });

  it.skipIf(lacks("lab"))("exits 126 for a refusal, and never keeps quiet about a waiver", async () => {
    const args = ["run", "--engine", "no-cpu", "--command", "echo ran"];
    expect(await cli(args)).toEqual({ code: 126, stdout: "", stderr: expect.stringContaining("Refused") });
    expect(await cli([...args, "--allow-unenforced", "cpu"])).toEqual({
      code: 0,
      stdout: "ran\n",
      stderr: expect.stringContaining("CPU not enforced"),
    });
  });

  it("streams output, shows in ps, and Ctrl-C kills the execution", async () => {
    const run = start(["run", "--label", "interrupted", "--command", "echo early; sleep 25"]);
    await expect.poll(() => run.stdout().toString()).toBe("early\n");
    const { id } = await labelled("interrupted");
    expect((await cli(["ps"])).stdout).toMatch(new RegExp(`^${id} .* / 256 MiB .* held `, "m"));

    run.process.kill("SIGINT");
    expect(await run.ended).toMatchObject({ code: 130, stderr: expect.stringContaining("admin") });
    expect(await server.client.getExecution(id)).toMatchObject({ outcome: "killed" });
  });

  it("kills the execution when its reader has gone", async () => {
    const run = start(["run", "--label", "unread", "--command", "for n in $(seq 250); do echo $n; sleep 0.1; done"]);
    run.process.stdout.once("data", () => run.process.stdout.destroy());
    expect((await run.ended).code).toBe(141);
    expect(await labelled("unread")).toMatchObject({ outcome: "killed" });
  });

  it.skipIf(lacks("script"))(
    "in a terminal has colour unless NO_COLOR is set, and the program cannot drive it",
    async () => {
      const line = [process.execPath, CLI, "run", "--command", String.raw`printf '\033[2Jtext\n'`].map(shellQuote);
      const inTerminal = (NO_COLOR?: string) =>
        startCommand(["script", "-qec", line.join(" "), "/dev/null"], {
          env: {
            LIMITPROOF_DATA: server.dataDir,
            TERM: "xterm-256color",
            CI: undefined,
            FORCE_COLOR: undefined,
            NO_COLOR,
          },
        }).ended;
      const [coloured, plain] = await Promise.all([inTerminal(), inTerminal("1")]);
      expect(coloured.stdout).toContain("\x1b[2m");
      expect(plain.stdout).toMatch(/\[2Jtext.*limits held/s);
      expect(plain.stdout).not.toContain("\x1b");
    },
  );
});

describe("the other commands", () => {
  it("find an execution, show it and export it", async () => {
    const execution = await server.client.run({ command: "echo 42", labels: { job: "answer" } });
    const { id } = execution;
    const [history, table, shown, text, exported] = await Promise.all([
      json("history", "--label", "job=answer", "--since", "1h"),
      cli(["history", "--label", "job=answer"]),
      json("show", id),
      cli(["show", id]),
      cli(["export", "--label", "job=answer"]),
    ]);
    expect(history.items.map((item: Execution) => item.id)).toEqual([id]);
    expect(table.stdout).toMatch(new RegExp(`^EXECUTION .*\n${id} .* admin +held +Exited 0 .*\n$`));
    expect(shown).toEqual(execution);
    expect(text.stdout).toMatch(/^Memory +enforced +256 MiB +256 MiB +256 MiB$.*^stdout\n\| 42$/ms);
    expect(JSON.parse(exported.stdout)).toMatchObject({ id, stdout: "42\n" });
  });

  it("apply every label that is given, and refuse any other filter or flag that is given twice", async () => {
    const { id } = await server.client.run({ command: "true", labels: { eval: "one", model: "a" } });
    const found = async (first: string) =>
      (await json("history", "--label", first, "--label", "model=a")).items.map((item: Execution) => item.id);
    expect(await Promise.all([found("eval=one"), found("eval=nope")])).toEqual([[id], []]);

    const twice = await cli(["history", "--state", "queued", "--state", "running"]);
    expect([twice.code === 0, twice.stderr]).toEqual([false, expect.stringContaining("--state")]);
    const response = await server.fetch("/api/v1/executions?state=queued&state=running");
    expect([response.status, await response.text()]).toEqual([400, expect.stringContaining("state: is given")]);
  });

  it("print a link that signs in", async () => {
    const response = await fetch((await cli(["link"])).stdout.trim(), { redirect: "manual" });
    expect([response.status, response.headers.get("set-cookie")]).toEqual([303, expect.stringContaining("HttpOnly")]);
  });

  it("make a token that works from elsewhere until it is revoked", async () => {
    const secret = (await cli(["token", "create", "agent", "--scope", "run"])).stdout.trim();
    const env = { LIMITPROOF_DATA: folderWith(), LIMITPROOF_URL: server.url, LIMITPROOF_TOKEN: secret };
    expect((await cli(["run", "--workspace", "job", "--command", "touch a"], { env })).code).toBe(0);
    expect((await cli(["workspace", "list"])).stdout).toMatch(/^job +agent +1 /m);

    expect((await cli(["token", "revoke", "agent"])).stdout).toBe("Revoked agent.\n");
    const refused = await cli(["history", "--json"], { env });
    expect([refused.code, JSON.parse(refused.stdout)]).toEqual([
      1,
      { error: { code: "unauthorized", message: expect.stringContaining("LIMITPROOF_TOKEN:") } },
    ]);
  });

  it("say how to name a server, and send this machine's token to no other", async () => {
    const lost = await cli(["ps"], { env: { LIMITPROOF_DATA: folderWith() } });
    expect(lost).toMatchObject({ code: 1, stderr: expect.stringContaining("LIMITPROOF_URL is not set") });

    const stranger = await webhookReceiver();
    const asked = await cli(["ps"], { env: { LIMITPROOF_URL: stranger.url } }).finally(stranger.close);
    expect(asked).toMatchObject({ code: 1, stderr: expect.stringContaining("LIMITPROOF_TOKEN: must be set") });
    expect(stranger.requests).toEqual([]);
  });
});
