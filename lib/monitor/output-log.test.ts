import fc from "fast-check";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import type { OutputData } from "../contract";
import { OutputLog } from "./output-log";

type Write = [stream: OutputData["stream"], bytes: Uint8Array, pause: boolean];

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function record(writes: Write[], maxBytes = Infinity) {
  const events: OutputData[] = [];
  const onLimit = vi.fn();
  const log = new OutputLog({ addEvent: ({ data }) => void events.push(data as OutputData) }, maxBytes, onLimit);
  for (const [stream, bytes, pause] of writes) {
    log.write(stream, Buffer.from(bytes));
    if (pause) vi.runAllTimers();
  }
  log.end();
  return { events, truncated: log.truncated, limitCalls: onLimit.mock.calls.length };
}

const bytesOf = ({ text, base64 }: OutputData): Buffer => (base64 ? Buffer.from(base64, "base64") : Buffer.from(text));
const stream = fc.constantFrom("stdout" as const, "stderr" as const);
const byte = fc.constantFrom(0, 0x41, 0x80, 0x9f, 0xbb, 0xbf, 0xc3, 0xe2, 0xef, 0xf0, 0xff);
const rarely = fc.nat(20).map((roll) => roll === 0);
const writes = fc.array(
  fc.tuple(
    stream,
    fc.array(byte, { maxLength: 4 }).map((list) => Buffer.from(list)),
    rarely,
  ),
  {
    maxLength: 120,
    size: "max",
  },
);

it("keeps each stream's exact bytes, and the text that they give when read whole", () => {
  fc.assert(
    fc.property(writes, (sent) => {
      const { events } = record(sent);
      for (const name of ["stdout", "stderr"]) {
        const wanted = Buffer.concat(sent.flatMap(([to, bytes]) => (to === name ? bytes : [])));
        const own = events.filter((event) => event.stream === name);
        expect(Buffer.concat(own.map(bytesOf)).toString("hex")).toBe(wanted.toString("hex"));
        expect(own.map(({ text }) => text).join("")).toBe(wanted.toString());
      }
    }),
    { seed: 1, numRuns: 150 },
  );
});

it("never cuts a character, though it comes a byte at a time", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (text) => {
      const { events } = record([...Buffer.from(text)].map((one) => ["stdout", Buffer.of(one), true]));
      expect(events).toEqual([...text].map((char) => ({ stream: "stdout", text: char })));
    }),
    { seed: 1 },
  );
});

it("stops at its limit and says so once, but not for output that just fits", () => {
  fc.assert(
    fc.property(writes, fc.nat(60), (sent, maxBytes) => {
      const total = sent.reduce((sum, [, bytes]) => sum + bytes.length, 0);
      const { events, truncated, limitCalls } = record(sent, maxBytes);
      // Each stream can lose the first three bytes of a character that the limit cuts.
      const kept = Buffer.concat(events.map(bytesOf)).length;
      expect(kept).toBeLessThanOrEqual(Math.min(total, maxBytes));
      expect(kept).toBeGreaterThanOrEqual(truncated ? maxBytes - 6 : total);
      expect([truncated, limitCalls]).toEqual([total > maxBytes, Number(total > maxBytes)]);
    }),
    { seed: 1 },
  );
  expect(record([["stdout", Buffer.from("four"), false]], 4).truncated).toBe(false);
});

it("ends on a whole character wherever its limit falls", () => {
  for (let maxBytes = 0; maxBytes < 9; maxBytes++) {
    const { events } = record([["stdout", Buffer.from("€€€"), false]], maxBytes);
    expect(events.map(({ text }) => text).join("")).toBe("€".repeat(Math.floor(maxBytes / 3)));
  }
});

it("makes few events of a flood that switches streams", () => {
  const flood = Array.from({ length: 5000 }, (_, i): Write => [i % 2 ? "stdout" : "stderr", Buffer.from("x"), false]);
  expect(record(flood).events.length).toBeLessThanOrEqual(32);
});
