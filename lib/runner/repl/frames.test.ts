import fc from "fast-check";
import { expect, it } from "vitest";
import { FrameReader } from "./frames";

function read(stream: string, cuts: number[], maxBytes = 100) {
  const seen = { output: "", messages: [] as (string | null)[] };
  const reader = new FrameReader("mark", maxBytes, {
    onOutput: (bytes) => (seen.output += bytes.toString("latin1")),
    onMessage: (text) => seen.messages.push(text),
  });
  const ends = [...cuts.map((cut) => cut % (stream.length + 1)).sort((a, b) => a - b), stream.length];
  ends.forEach((end, index) => reader.write(Buffer.from(stream.slice(ends[index - 1] ?? 0, end), "latin1")));
  return seen;
}

it("parts messages from output wherever the chunks are cut, with output between a message's pieces", () => {
  const output = fc.string({ unit: fc.constantFrom("\x1e", "m", "a", "\n", "+", "\xff") });
  const piece = fc.string({ unit: fc.constantFrom("{", ".", "x"), maxLength: 8 });
  const property = fc.property(fc.array(fc.tuple(output, piece, output, piece)), fc.array(fc.nat()), (parts, cuts) => {
    const stream = parts.map(([a, first, b, last]) => `${a}\x1emark+${first}\n${b}\x1emark.${last}\n`).join("");
    expect(read(stream, cuts)).toEqual({
      output: parts.map(([a, , b]) => a + b).join(""),
      messages: parts.map(([, first, , last]) => first + last),
    });
  });
  fc.assert(property, { seed: 1 });
});

it("drops a message past the cap, and takes an endless frame for output, which has a cap of its own", () => {
  expect(read(`\x1emark+${"x".repeat(200)}\n\x1emark.x\n\x1emark.next\n`, []).messages).toEqual([null, "next"]);
  expect(read(`\x1emark+${"x".repeat(5000)}`, [100, 3000]).output).toHaveLength(5001);
});
