import { Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { LIMIT_NAMES, LimitproofError, type ExportedExecution, type Verdict } from "../../contract";
import { EVERY_LIMIT, evidenceOf, HOLDING, type Facts } from "../../limits/fixtures/evidence";
import { judge } from "../../limits/fixtures/judged";
import { summaryOf } from "../../store/fixtures/summary-of";
import { newExecution } from "../../store/fixtures/scratch-store";
import { VERSION } from "../../util/version";
import { ExportSigner } from "../signature";
import { describeVerification } from "./describe-verification";
import { jsonValues } from "./json-values";
import { verify } from "./verify";

const CODE = 'print("é {[\\"")\r\n';
const NO_MEMORY_LIMIT = { "cgroup/memory.max": "max" };

const verdicts = (facts: Facts = {}): Verdict[] =>
  LIMIT_NAMES.map((name) => judge(name, { by: "request", value: EVERY_LIMIT[name] }, evidenceOf(HOLDING[2], facts)));
const memoryOf = (list: Verdict[]): Verdict => list.find(({ limit }) => limit === "memory")!;

type Saved = Omit<ExportedExecution, "exportedBy">;

function constructed(): Saved {
  const ended = { state: "finished", startedAt: new Date().toISOString(), assurance: "held" } as const;
  const { execution, ...input } = newExecution(CODE, { ...ended, verdicts: verdicts() }, { limits: EVERY_LIMIT });
  return structuredClone({
    ...execution,
    request: { ...execution.request, ...input },
    stdout: "42\n",
    stderr: "",
    results: [],
    error: null,
    events: [{ seq: 1, offsetMs: 3, type: "output", data: { stream: "stdout", text: "42\n" } }],
    samples: [],
  });
}

function chunked(content: string | Buffer, size = 4096): Readable {
  const bytes = Buffer.from(content);
  return Readable.from(
    Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) => bytes.subarray(i * size, (i + 1) * size)),
  );
}

describe("an edit", () => {
  const failing = memoryOf(verdicts(NO_MEMORY_LIMIT));
  const change = (before: Verdict, after: Verdict) =>
    ({ seq: 2, offsetMs: 5, type: "verdict", data: { limit: "memory", before, after } }) as const;

  it.each<[string, (execution: Saved, memory: Verdict) => unknown, string]>([
    ["of a status", (_, memory) => (memory.evidence = failing.evidence), "verdicts.memory says enforced, but"],
    ["that removes the evidence", (_, memory) => (memory.evidence = []), "its evidence gives unverified"],
    ["of a value", (_, memory) => (memory.effective = { kind: "value", value: 1024 }), "effective value is 1 KiB"],
    ["that damages the evidence", (_, memory) => (memory.evidence[0]!.raw = "{"), "evidence that cannot be read"],
    ["that removes a verdict", (e) => e.verdicts.shift(), "verdicts.cpu is missing"],
    ["that repeats a verdict", (e, memory) => e.verdicts.push(memory), "more than once"],
    ["of the request", (e) => (e.request.limits.pids = 8), "does not judge what the request asked for, 8 PIDs"],
    ["that adds a result", (e) => e.results.push({ "text/plain": "43" }), "results differs from the output events"],
    [
      "that hides a host",
      (e) =>
        e.events.push({
          seq: 2,
          offsetMs: 5,
          type: "egress",
          data: { host: "example.org", port: 443, allowed: true, reason: null },
        }),
      "egress names other hosts than the events do",
    ],
    ["of the assurance", (e) => (e.assurance = "no-limits"), "assurance says no-limits, but the verdicts give held"],
    [
      "that hides an earlier failure",
      (e, memory) => e.events.push(change(failing, memory)),
      "says that it never failed",
    ],
    ["of an event", (e, memory) => e.events.push(change({ ...memory, status: "not-set" }, memory)), "events.2.before"],
    ["of the code", (e) => (e.request.code += " "), "request.code does not match"],
    ["that removes the code", (e) => (e.request.code = null), "request.code does not match"],
    ["of the output", (e) => (e.stdout = ""), "stdout differs"],
  ])("%s is found", async (_, edit, wanted) => {
    const execution = constructed();
    edit(execution, memoryOf(execution.verdicts));
    const result = await verify(chunked(`${JSON.stringify(constructed())}\n${JSON.stringify(execution)}`));
    expect(result).toMatchObject({ consistent: false, mismatches: [{ line: 2, executionId: execution.id }] });
    expect(describeVerification(result)).toContain(wanted);
  });

  it("cannot reach the terminal through an id", async () => {
    const forged = { ...constructed(), id: "\x1b[2J\nConsistent", flagged: true };
    expect(describeVerification(await verify(chunked(JSON.stringify(forged))))).toContain(
      "<U+001B>[2J\\nConsistent: flagged",
    );
  });
});

describe("a signed export", () => {
  const signer = new ExportSigner("11".repeat(32));
  const exported = async (by = signer): Promise<ExportedExecution[]> =>
    Readable.from(by.signAll([1, 2, 3].map(() => ({ ...constructed(), exportedBy: VERSION })))).toArray();
  const check = (records: object[], key?: string) => verify(chunked(JSON.stringify(records, null, 2)), key);

  it("names its key, whatever the order of its lines and fields", async () => {
    const records = (await exported()).reverse().map((record) => Object.fromEntries(Object.entries(record).reverse()));
    const result = await check(records, signer.publicKey);
    expect(result).toMatchObject({ consistent: true, signedBy: [signer.publicKey], unsigned: 0 });
    expect(describeVerification(result)).toContain(`Signed by the key ${signer.publicKey}.`);
  });

  it.each<[string, (records: ExportedExecution[]) => object[], RegExp]>([
    ["a changed summary", (all) => all.with(1, { ...all[1]!, summary: "Fine" }), /was changed after/],
    ["a line taken out", (all) => all.toSpliced(1, 1), /lacks 1 of its 3 executions/],
    ["its end cut off", (all) => all.slice(0, 2), /lacks its end/],
    ["a line repeated", (all) => [...all, all[0]!], /more than once/],
    ["its signatures removed", (all) => all.map(({ signature, ...rest }) => rest), /has been removed/],
  ])("fails with %s", async (_, edit, message) => {
    const { consistent, mismatches } = await check(edit(await exported()));
    expect(consistent).toBe(false);
    expect(mismatches[0]).toMatchObject({ field: "signature", message: expect.stringMatching(message) });
  });

  it("fails under --key when another key signed it, or none", async () => {
    const other = await exported(new ExportSigner("22".repeat(32)));
    expect((await check(other, signer.publicKey)).mismatches[0]?.message).toMatch(/by another key/);
    expect((await check([constructed()], signer.publicKey)).mismatches[0]?.message).toMatch(/is missing/);
    expect(await check([constructed()])).toMatchObject({ consistent: true, signedBy: [], unsigned: 1 });
  });
});

describe("a file", () => {
  const two = [constructed(), constructed()];
  const lines = two.map((execution) => `${JSON.stringify(execution)}\n`).join("");

  it.each<[string, string | Buffer]>([
    ["JSON Lines", lines],
    ["with a byte order mark, CRLF and blank lines", `\ufeff${lines.replaceAll("\n", "\r\n\r\n")}`],
    ["UTF-16", Buffer.from(`\ufeff${lines}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\ufeff${lines}`, "utf16le").swap16()],
    ["indented by jq", two.map((execution) => JSON.stringify(execution, null, 2)).join("\n")],
    ["a list", JSON.stringify(two, null, "\t")],
  ])("is read as %s", async (_, content) => {
    const counts = {
      executions: 2,
      verdictsChecked: 2 * LIMIT_NAMES.length,
      codeHashesChecked: 2,
      byAssurance: { held: 2 },
    };
    expect(await verify(chunked(content, 1001))).toMatchObject({ consistent: true, ...counts });
  });

  it("is read as a page of history, which has no code to check", async () => {
    const page = JSON.stringify({
      items: two.map(({ events, samples, ...execution }) => summaryOf(execution)),
      nextCursor: null,
    });
    expect(await verify(chunked(page))).toMatchObject({ consistent: true, executions: 2, codeHashesChecked: 0 });
  });

  it.each<[string | Buffer, RegExp]>([
    [Buffer.from(lines, "utf16le"), /is not UTF-8 text; save it as UTF-8/],
    [Buffer.from(lines, "latin1"), /is not UTF-8 text; save it as UTF-8/],
    ["", /^holds no executions/],
    [lines.slice(0, -9), /^line 2: .* cut short/],
    [`[${lines}`, /^line 1: .* cut short/],
    ["<!doctype html>", /^line 1: is not JSON; export with format=jsonl/],
    ['{"error":{"code":"unauthorized","message":"No token"}}', /the server's error instead of an export: No token/],
    [`${lines}{"id":"x"}`, /^line 3: is not an execution \(kind: /],
    ['{"id":,}', /^line 1: .* not valid JSON/],
  ])("that is no export is refused with the reason (%#)", async (content, message) => {
    await expect(verify(chunked(content))).rejects.toThrow(message);
  });

  it("gives the same objects wherever its chunks end", async () => {
    const text = fc.string({ unit: fc.constantFrom(...'{}[]"\\\n,é😀a') });
    const objects = fc.array(fc.dictionary(text, fc.oneof(text, fc.array(fc.record({ text }))), { maxKeys: 3 }), {
      maxLength: 4,
    });
    const property = fc.asyncProperty(objects, fc.integer({ min: 1, max: 40 }), async (sent, size) => {
      const read: string[] = [];
      const written = sent.map((object) => JSON.stringify(object));
      for await (const { value } of jsonValues(chunked(written.join("\n"), size))) read.push(JSON.stringify(value));
      expect(read).toEqual(written);
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it("that is damaged anywhere gives a result or a reason, never a crash", async () => {
    const line = JSON.stringify(two[0]);
    const property = fc.asyncProperty(
      fc.nat(line.length),
      fc.nat(6),
      fc.constantFrom("", '"', "0", "null", "}"),
      (at, cut, text) =>
        verify(chunked(line.slice(0, at) + text + line.slice(at + cut))).then(
          () => true,
          (error) => error instanceof LimitproofError,
        ),
    );
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});
