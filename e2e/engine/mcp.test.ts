import { Client, StreamableHTTPClientTransport, type VersionNegotiationMode } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { newId } from "../../lib/util/new-id";
import { folderWith, startCommand } from "../lab/commands";
import { lacks, sharedEngine, type LabEngine } from "../lab/engines";
import { firstOutput } from "../lab/first-output";
import { eventually, finished } from "../lab/looking";
import { call } from "../lab/mcp-call";
import { namedToken } from "../lab/named-token";
import { CLI, startServer, type LabServer } from "../lab/server";

const CONFIG = `
ceilings: { memory: 1g }
permissions: { run: { loosen: [memory] } }
`;

/** A bar for each total, as a PNG made with the standard library alone. */
const PLOT = `import json, struct, zlib
totals = json.load(open("totals.json"))
rows = b"".join(b"\\0" + (b"\\0" * n).ljust(20, b"\\xff") for n in totals.values())
chunk = lambda kind, data: struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
head = chunk(b"IHDR", struct.pack(">2I5B", 20, len(totals), 8, 0, 0, 0, 0))
open("plot.png", "wb").write(b"\\x89PNG\\r\\n\\x1a\\n" + head + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))
open("report.txt", "w").write(f"best: {max(totals, key=totals.get)}")`;

let engine: LabEngine;
let server: LabServer;
let secret: string;

const envFor = (token: string, url = server.url) => ({
  LIMITPROOF_URL: url,
  LIMITPROOF_TOKEN: token,
  LIMITPROOF_DATA: folderWith(),
});

async function connect(way: string, mode: VersionNegotiationMode = "legacy", { url } = server, token = secret) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(
    way === "stdio"
      ? new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], env: envFor(token, url) })
      : new StreamableHTTPClientTransport(new URL("/mcp", url), {
          requestInit: { headers: { authorization: `Bearer ${token}` } },
        }),
  );
  return client;
}

/** Calls a program that waits, and returns once it runs. */
async function startCall(client: Client, signal?: AbortSignal) {
  const mark = newId();
  const answer = call(client, "run_code", { language: "shell", code: `echo ${mark}; sleep 25` }, signal).catch(
    (error: unknown) => error,
  );
  const { id } = await eventually(async () => (await server.client.listExecutions({ q: mark })).items[0]);
  await firstOutput(server.client, id);
  return { id, answer };
}

beforeAll(async () => {
  engine = await sharedEngine("ok");
  server = await startServer({ engines: { engine }, config: CONFIG });
  ({ secret } = await namedToken(server, "agent", "run"));
});
afterAll(() => server.stop());

// The two eras of the protocol cancel in different ways.
describe.each([
  ["HTTP", "legacy"],
  ["HTTP", "modern"],
  ["stdio", "legacy"],
  ["stdio", "modern"],
])("the official client over %s, in the %s era", (way, era) => {
  let client: Client;
  beforeAll(async () => {
    client = await connect(way, era === "modern" ? "auto" : "legacy");
    expect(client.getProtocolEra()).toBe(era);
    return () => client.close();
  });

  it("takes a CSV to a plot and a report in several steps", async () => {
    const step = (code: string, more = {}) => call(client, "run_code", { code, workspace: `${way}-${era}`, ...more });
    const total = `import collections, csv, json
totals = collections.Counter()
for row in csv.DictReader(open("sales.csv")): totals[row["region"]] += int(row["units"])
json.dump(totals, open("totals.json", "w")); print(dict(totals))`;
    const files = [{ path: "sales.csv", content: "region,units\nnorth,12\nsouth,7\nnorth,5\n" }];
    expect(await step(total, { files })).toMatchObject({
      isError: false,
      texts: [expect.stringMatching(/^Exited 0 .*\n\d+ limits held\./), "stdout:\n{'north': 17, 'south': 7}\n"],
    });

    const { texts, images } = await step(PLOT);
    const executionId = new RegExp(`^Replay: ${server.url}/executions/(.+)$`, "m").exec(texts[0]!)![1]!;
    const plot = Buffer.from(await server.client.getArtifact(executionId, "plot.png"));
    expect(images).toEqual([{ type: "image", mimeType: "image/png", data: plot.toString("base64") }]);
    expect((await call(client, "read_artifact", { executionId, path: "report.txt" })).texts).toEqual(["best: north"]);
    expect((await server.client.getExecution(executionId)).caller).toBe("agent");
  });

  it("kills a run that it cancels, and carries on", async () => {
    const cancel = new AbortController();
    const { id, answer } = await startCall(client, cancel.signal);
    cancel.abort();
    expect(await answer).toBeInstanceOf(Error);
    expect(await finished(server, id)).toMatchObject({ outcome: "killed", summary: expect.stringContaining("agent") });
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain("run_code");
  });
});

describe("a model", () => {
  let client: Client;
  beforeAll(async () => {
    client = await connect("HTTP");
    return () => client.close();
  });

  it("is told the languages and limits in force", async () => {
    const { description } = (await client.listTools()).tools[0]!;
    for (const words of ["python, node, shell", "memory 256 MiB", "no network", "raise limits.memory (up to 1 GiB)"]) {
      expect(description).toContain(words);
    }
  });

  it("gets advice that works, and output that is trimmed", async () => {
    const code = "print('x' * 50_000); b'x' * (300 << 20); print('done')";
    const { isError, texts } = await call(client, "run_code", { code });
    expect([isError, texts[0]]).toEqual([true, expect.stringMatching(/256 MiB.*\nAsk for more with limits.memory/)]);
    expect(texts[1]).toMatch(/^stdout:\nx{3000}\n\[44,?001 characters left out.*\]\nx{2999}\n$/);
    const again = await call(client, "run_code", { code, limits: { memory: "512m" } });
    expect([again.isError, again.texts[1]]).toEqual([false, expect.stringMatching(/done\n$/)]);
  });

  it("pages through output that was cut, and through a workspace's files", async () => {
    const { texts } = await call(client, "run_code", {
      code: "for n in range(9000): print(n)",
      labels: { task: "paging" },
    });
    const [, executionId, offset] = /executionId (\w+), output stdout, offset (\d+)/.exec(texts[1]!)!;
    const page = await call(client, "read_output", { executionId, offset: Number(offset) });
    const whole = await server.client.getExecution(executionId!);
    expect([page.texts, whole.request.labels]).toEqual([
      [whole.stdout.slice(3000, 23_000), expect.stringContaining("offset 23000")],
      { task: "paging" },
    ]);

    const workspace = "paged";
    await call(client, "write_file", { workspace, path: "/tmp/d/euros", content: "€".repeat(10_000) });
    expect((await call(client, "list_files", { workspace })).texts).toEqual(['"d" (folder)\n"d/euros" (29.3 KiB)']);
    const first = await call(client, "read_file", { workspace, path: "d/euros" });
    const second = await call(client, "read_file", {
      workspace,
      path: "d/euros",
      offset: Number(/offset (\d+)/.exec(first.texts[1]!)![1]),
    });
    expect(first.texts[0]! + second.texts.join()).toBe("€".repeat(10_000));
  });

  it("gets no result that a client would refuse for its size, and is told what was left out", async () => {
    const code = `import os, struct, zlib
chunk = lambda kind, data: struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
for name, width, height in [("a", 800, 800), ("b", 800, 800), ("large", 1000, 1000), ("wide", 8001, 1)]:
    rows = b"".join(b"\\0" + os.urandom(width) for _ in range(height))
    head = chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, 0, 0, 0, 0))
    open(name + ".png", "wb").write(b"\\x89PNG\\r\\n\\x1a\\n" + head + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))`;
    const result = await call(client, "run_code", { code });
    expect([result.images.length, result.texts[0]]).toEqual([1, expect.stringContaining("3 images not shown")]);
    expect(JSON.stringify(result).length).toBeLessThan(1_000_000);
    const executionId = /executions\/(.+)$/m.exec(result.texts[0]!)![1]!;
    const read = async (path: string) => (await call(client, "read_artifact", { executionId, path })).images.length;
    expect(await Promise.all(["b.png", "large.png", "wide.png"].map(read))).toEqual([1, 0, 0]);
  });

  it("reads its mistakes as results, and cannot read another's file", async () => {
    const { id } = await server.client.run({ command: "echo private >note" });
    for (const [tool, input, words] of [
      ["run_code", { code: "1", limits: { cpu: 1 } }, "this token may only tighten it"],
      ["run_code", { code: "1", files: [{ path: "../x", content: "" }] }, "files.0.path: must be a relative path"],
      ["read_artifact", { executionId: id, path: "note" }, "no such execution"],
    ] as const) {
      expect(await call(client, tool, input)).toMatchObject({ isError: true, texts: [expect.stringContaining(words)] });
    }
  });

  it.skipIf(lacks("lab"))("is told that a refusal is the host's fault", async () => {
    const broken = await startServer({ engines: { engine: await sharedEngine("no-cpu") } });
    onTestFinished(() => broken.stop().then(() => {}));
    const other = await connect("HTTP", "auto", broken, (await namedToken(broken, "agent", "run")).secret);
    const { isError, texts } = await call(other, "run_code", { code: "print(1)" }).finally(() => other.close());
    expect([isError, texts]).toEqual([true, [expect.stringMatching(/^Refused.*Changing the code will not help/s)]]);
  });
});

it("a client that tries OAuth after a wrong token is told about the token", async () => {
  for (const [method, path] of [
    ["GET", "/.well-known/oauth-protected-resource/mcp"],
    ["GET", "/.well-known/oauth-authorization-server"],
    ["GET", "/.well-known/openid-configuration"],
    ["POST", "/register"],
  ]) {
    const response = await fetch(server.url + path, { method });
    expect([response.status, (await response.json()).error.message]).toEqual([404, expect.stringContaining("token")]);
  }
});

describe("limitproof mcp", () => {
  it("kills what it is running when its client goes", async () => {
    const client = await connect("stdio");
    const { id } = await startCall(client);
    await client.close();
    expect((await finished(server, id)).outcome).toBe("killed");
  });

  it("acts as a run token of its own where it would have the admin's, until that is revoked", async () => {
    const own = await startServer({ engines: { engine }, token: null });
    onTestFinished(() => own.stop().then(() => {}));
    const env = { LIMITPROOF_DATA: own.dataDir };
    const clients = await Promise.all(
      [1, 2].map(async () => {
        const client = new Client({ name: "test", version: "1" });
        await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], env }));
        onTestFinished(() => client.close());
        return client;
      }),
    );
    for (const client of clients) {
      expect((await call(client, "run_code", { code: "print(1)" })).isError).toBe(false);
      for (const more of [{ limits: { memory: "8g" } }, { image: "example.invalid/other" }]) {
        const { texts } = await call(client, "run_code", { code: "1", ...more });
        expect(texts).toEqual([expect.stringMatching(/[Aa]n admin can/)]);
      }
    }
    expect((await own.client.listExecutions()).items.map(({ caller }) => caller)).toEqual(
      Array(2).fill("limitproof-mcp"),
    );

    await own.client.revokeToken("limitproof-mcp");
    const { code, stderr } = await startCommand([process.execPath, CLI, "mcp"], { env }).ended;
    expect([code, stderr]).toEqual([1, expect.stringContaining("token create NAME --scope run")]);
  });

  it("does not start with a token that cannot run code", async () => {
    const env = envFor((await namedToken(server, "reviewer", "read")).secret);
    expect(await startCommand([process.execPath, CLI, "mcp"], { env }).ended).toEqual({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("MCP needs run"),
    });
  });
});
