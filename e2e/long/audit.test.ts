import { spawnSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { Client } from "../../lib/client";
import { exportedExecutionSchema, type Execution, type HistoryFilter } from "../../lib/contract";
import { newId } from "../../lib/util/new-id";
import { until } from "../../scripts/setup/until";
import { lacks, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { runFolder } from "../lab/lab-run";
import { CLI, startServer, type LabServer } from "../lab/server";

const MARKUP = `</pre><script>alert(1)</script><img src=x onerror="alert(2)">`;
/** On every execution of this file, since a shared engine runs other containers too. */
const audit = newId();
const ours = { label: `audit=${audit}` };

let engines: Record<string, LabEngine>;
let server: LabServer;
let hostile: Execution;
let killed: Execution;
let observedId: string;

const ids = async (filter: HistoryFilter) =>
  (await server.client.listExecutions({ ...ours, ...filter })).items.map(({ id }) => id);

function exported(format: string, filter: Record<string, string> = {}): Promise<Response> {
  return server.fetch(`/api/v1/executions/export?${new URLSearchParams({ format, ...ours, ...filter })}`);
}

function verify(content: string | Buffer, ...flags: string[]) {
  const file = join(mkdtempSync(join(runFolder(), "export-")), "export.jsonl");
  writeFileSync(file, content);
  return spawnSync(process.execPath, [CLI, "verify", file, ...flags], { encoding: "utf8" });
}

beforeAll(async () => {
  engines = { ok: await sharedEngine("ok"), ...(lacks("lab") ? {} : { rootless: await sharedEngine("rootless") }) };
  server = await startServer({ engines, config: "keepLabels: audit\nkeepArguments: [{ match: {} }]" });
  const run = { image: TEST_IMAGE, labels: { audit } };
  hostile = await server.client.run({
    ...run,
    language: "shell",
    code: `=1+1 2>/dev/null; echo '@SUM(A1);=2+2 ${MARKUP}'\nprintf 'Größe \\377\\000\\033[2J' >&2`,
    env: { API_KEY: "a-secret-value" },
    labels: { audit, note: MARKUP },
  });
  killed = await server.client.run({ ...run, code: "b'x' * (100 << 20)", limits: { memory: "32m" } });

  const flags = ["--label", ours.label, "--network", "none", "--memory", "64m"];
  const container = await engines.ok!.run(...flags, TEST_IMAGE, "sleep", "299");
  await until("the container to be seen", async () => (await ids({ kind: "observed" })).length > 0);
  observedId = (await ids({ kind: "observed" }))[0]!;
  await until("a sample", async () => (await server.client.listSamples(observedId)).items.length > 0);
  await engines.ok!.docker("rm", "--force", container);
  await until("its end", async () => (await ids({ state: "running" })).length === 0);
});
afterAll(() => server.stop());

describe("history", () => {
  it("finds executions by each filter", async () => {
    expect(await ids({})).toEqual([observedId, killed.id, hostile.id]);
    expect(await ids({ outcome: "oom-killed" })).toEqual([killed.id]);
    expect(await ids({ caller: "admin", engine: "ok", image: TEST_IMAGE })).toEqual([killed.id, hostile.id]);
    expect(await ids({ label: `note=${MARKUP}` })).toEqual([hostile.id]);
    expect(await ids({ q: "GRÖßE" })).toEqual([hostile.id]);
    expect(await ids({ q: "sleep 299" })).toEqual([observedId]);
    expect(await ids({ verdict: "not-set", verdictLimit: "cpu" })).toEqual([observedId]);
    expect(await ids({ verdict: "not-enforced" })).toEqual([]);
    expect(await ids({ from: killed.finishedAt!, to: killed.finishedAt! })).toEqual([killed.id]);
  });

  it.each([
    ["?from=2026-01-31T09:00:00", /^from: must be a time with its zone/],
    ["/totals?verdictLimit=cpu", /^verdictLimit: /],
    ["/export?format=xlsx", /^format: must be one of: html, jsonl, csv/],
    ["/export?from=2026-02-01T00:00:00Z&to=2026-01-01T00:00:00Z", /^to: is before from/],
  ])("names the field at fault in %s", async (query, message) => {
    const response = await server.fetch(`/api/v1/executions${query}`);
    expect(response.status).toBe(400);
    expect((await response.json()).error.message).toMatch(message);
  });
});

describe("reports", () => {
  it("gives one file that loads nothing, with the program's markup as text", async () => {
    const response = await server.fetch(`/api/v1/executions/${hostile.id}/report`);
    const report = await response.text();
    expect(response.headers.get("content-security-policy")).toMatch(/^default-src 'none'; style-src 'sha256-/);
    expect(report).not.toMatch(/<(script|img|link|iframe)|url\(|a-secret-value/);
    expect(report).toContain("@SUM(A1);=2+2 &lt;/pre&gt;&lt;script&gt;");
    expect(report).toContain("Größe \ufffd&lt;U+0000&gt;&lt;U+001B&gt;[2J");
    for (const part of ["Limits held", hostile.codeSha256, hostile.imageId, "API_KEY", "NoNewPrivs:\t1", "<svg"]) {
      expect(report).toContain(part);
    }
    expect((await server.fetch("/api/v1/executions/no-such-id/report")).status).toBe(404);
  });

  it("reports on a filtered set, under its totals", async () => {
    const report = await (await exported("html", { kind: "managed" })).text();
    expect(report).toContain("2 executions: 2 held");
    expect(report.match(/(?<=<article id="execution-)\w+/g)).toEqual([killed.id, hostile.id]);
    expect(report).toContain("at its 32 MiB memory limit");
    expect(report).not.toMatch(/<(script|img)/);
    expect(report).toMatch(/<\/html>\n$/);
  });

  it("writes a row an execution, with no formula left to run", async () => {
    const response = await exported("csv");
    const [header, ...rows] = (await response.text()).trimEnd().split("\r\n");
    expect(response.headers.get("content-disposition")).toMatch(/^attachment; filename="limitproof-\w+\.csv"$/);
    expect(header).toMatch(/^id,createdAt,.*,verdict\.memory,/);
    expect(rows.map((row) => row.split(",")[0])).toEqual([observedId, killed.id, hostile.id]);
    expect(rows[2]).toContain("'=1+1");
    expect(rows[2]).toContain("'@SUM(A1);'=2+2");
  });

  it("writes JSON Lines that hold each execution whole, down to its exact bytes", async () => {
    const lines = (await (await exported("jsonl")).text()).trimEnd().split("\n");
    const { events, samples, exportedBy, signature, ...execution } = exportedExecutionSchema.parse(
      JSON.parse(lines[2]!),
    );
    expect(lines).toHaveLength(3);
    expect(execution).toEqual(hostile);
    expect(samples).toEqual((await server.client.listSamples(hostile.id)).items);
    const bytes = events.flatMap(({ type, data }) =>
      type === "output" && data.stream === "stderr"
        ? Buffer.from(data.base64 ?? data.text, data.base64 ? "base64" : "utf8")
        : [],
    );
    expect(Buffer.concat(bytes)).toEqual(
      Buffer.concat([Buffer.from("Größe "), Buffer.from("\xff\0\x1b[2J", "latin1")]),
    );
  });
});

it("shows a run token its own work alone, in every format", async () => {
  const { secret } = await server.client.createToken({ name: "agent", scope: "run" });
  const own = await new Client({ url: server.url, token: secret }).run({ image: TEST_IMAGE, code: "print(1)" });
  const get = (path: string) =>
    server.fetch(`/api/v1/executions/${path}`, { headers: { authorization: `Bearer ${secret}` } });
  for (const format of ["html", "jsonl", "csv"]) {
    const text = await (await get(`export?format=${format}`)).text();
    expect([own.id, hostile.id, observedId].filter((id) => text.includes(id))).toEqual([own.id]);
  }
  expect(await (await get("export?caller=admin")).text()).toBe("");
  expect((await (await get("totals")).json()).total).toBe(1);
  expect([(await get(`${own.id}/report`)).status, (await get(`${hostile.id}/report`)).status]).toEqual([200, 404]);
});

describe("limitproof verify", () => {
  it("accepts an export, and says what that does not prove", async () => {
    const { status, stdout } = verify(await (await exported("jsonl")).text());
    expect(stdout).toMatch(/^Consistent: checked \d+ verdicts and 2 code hashes/);
    expect(stdout).toContain("It does not prove: That the key is your server's");
    expect(status).toBe(0);
  });

  it("finds edited code in one execution, saved as PowerShell saves it", () => {
    const save = (execution: Execution) => Buffer.from(`\ufeff${JSON.stringify(execution, null, 2)}\r\n`, "utf16le");
    expect(verify(save(hostile)).status).toBe(0);
    const { status, stdout } = verify(save({ ...hostile, request: { ...hostile.request, code: "true" } }), "--json");
    expect(JSON.parse(stdout).mismatches).toMatchObject([{ executionId: hostile.id, field: "request.code" }]);
    expect(status).toBe(1);
  });

  it("tells a file that it cannot read from one that is wrong", async () => {
    const { status, stderr } = verify(await (await exported("csv")).text());
    expect(stderr).toMatch(/export\.jsonl: line 1: is not JSON; export with format=jsonl/);
    expect(status).toBe(2);
  });
});

describe.skipIf(lacks("lab"))("on an engine that enforces no resource limit", () => {
  const broken = { engine: "rootless" };
  beforeAll(async () => {
    const request = { ...broken, image: TEST_IMAGE, code: "print(1)", labels: { audit } };
    await server.client.run(request);
    await server.client.run({ ...request, allowUnenforced: ["cpu", "memory", "swap", "pids"] });
  });

  it("counts neither a refused nor a waived run as held", async () => {
    expect(await server.client.getTotals(ours)).toMatchObject({
      total: 5,
      byAssurance: { held: 3, waived: 1, "not-run": 1 },
    });
    expect(await ids({ verdict: "not-enforced", verdictLimit: "memory" })).toEqual(await ids(broken));
    const report = await (await exported("html", broken)).text();
    expect(report).toContain("Did not hold: CPU, Memory");
    expect(report).not.toContain("Limits held");
  });

  it("catches an export in which the failures were changed to passes", async () => {
    const honest = await (await exported("jsonl", broken)).text();
    expect(verify(honest).stdout).toMatch(
      /^Consistent.*\nSigned by.*\nThe file records 2 executions: 1 waived, 1 not run/,
    );
    const { status, stdout } = verify(honest.replaceAll('"status":"not-enforced"', '"status":"enforced"'));
    expect(stdout).toContain("verdicts.memory says enforced, but its evidence gives not-enforced");
    expect(status).toBe(1);
  });
});

it("says when it was not watching", async () => {
  const since = { engine: "ok", from: hostile.createdAt };
  expect((await server.client.getTotals(since)).gaps).toEqual([]);
  await server.stop();
  const stoppedAt = new Date().toISOString();
  server = await startServer({ engines, dataDir: server.dataDir });
  await expect.poll(async () => (await server.client.listEngines())[0]?.reachable).toBe(true);

  const { gaps } = await server.client.getTotals(since);
  expect(gaps).toMatchObject([{ engine: "ok", reason: "not-watching" }]);
  expect([gaps[0]!.from, stoppedAt, gaps[0]!.to]).toEqual([gaps[0]!.from, stoppedAt, gaps[0]!.to].sort());
  expect((await server.client.getTotals({ to: hostile.finishedAt! })).gaps).toEqual([]);
  expect(await (await exported("html", since)).text()).toContain("Not watching ok from");
});
