import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, it } from "vitest";
import { logLines } from "./log-lines";

const STAMP = "2026-01-01T00:00:01.123456789Z";

function frame(stream: 1 | 2, text: string) {
  const header = Buffer.from([stream, 0, 0, 0, 0, 0, 0, 0]);
  header.writeUInt32BE(Buffer.byteLength(text), 4);
  return Buffer.concat([header, Buffer.from(text)]);
}

async function read(bytes: Buffer, size: number, tty = false) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  );
  return (await Readable.from(logLines(Readable.from(chunks), tty)).toArray()) as { stream: string; text: string }[];
}

it("gives back every line, however the bytes are split", async () => {
  const line = fc.record({ stream: fc.constantFrom("stdout", "stderr"), text: fc.string({ unit: "grapheme" }) });
  const property = fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 50 }), async (lines, size) => {
    const bytes = Buffer.concat(
      lines.map(({ stream, text }) => frame(stream === "stdout" ? 1 : 2, `${STAMP} ${text}\n`)),
    );
    expect(await read(bytes, size)).toEqual(lines.map((each) => ({ ...each, at: "2026-01-01T00:00:01.123Z" })));
  });
  await fc.assert(property, { seed: 17, numRuns: 50 });
});

it("reads a terminal's lines, cuts a huge one, and keeps a last one that has no end", async () => {
  const lines = await read(Buffer.from(`${STAMP} one\r\n${STAMP} ${"x".repeat(1e6)}\r\n${STAMP} last`), 65_536, true);
  expect(lines.map(({ text }) => text.replace(/x{4000,4096}/, "x"))).toEqual(["one", "x…", "last"]);
});
