import fc from "fast-check";
import { expect, it } from "vitest";
import { frameReader } from "./frames";

function frame(type: number, payload: Uint8Array): Buffer {
  const header = Buffer.from([type, 0, 0, 0, 0, 0, 0, 0]);
  header.writeUInt32BE(payload.length, 4);
  return Buffer.concat([header, payload]);
}

/** Each byte with its stream, which is the same however the frames were cut. */
function read(wire: Buffer, cuts: number[] = []): string[] {
  const seen: string[] = [];
  const feed = frameReader((stream, bytes) => bytes.forEach((byte) => seen.push(`${stream} ${byte}`)));
  let offset = 0;
  for (const size of [...cuts, wire.length]) feed(wire.subarray(offset, (offset += size)));
  return seen;
}

const cuts = fc.array(fc.nat(20), { maxLength: 40, size: "max" });

it("gives every byte to its stream, in order, wherever the chunks end", () => {
  const frames = fc.array(fc.tuple(fc.constantFrom(1, 2, 3), fc.uint8Array()));
  fc.assert(
    fc.property(frames, cuts, (sent, sizes) => {
      const names = ["", "stdout", "stderr", "daemon"];
      const wanted = sent.flatMap(([type, bytes]) => [...bytes].map((byte) => `${names[type]} ${byte}`));
      expect(read(Buffer.concat(sent.map(([type, bytes]) => frame(type, bytes))), sizes)).toEqual(wanted);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("reads noise the same way wherever the chunks end", () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 200, size: "max" }), cuts, (noise, sizes) => {
      expect(read(Buffer.from(noise), sizes)).toEqual(read(Buffer.from(noise)));
    }),
    { seed: 1 },
  );
});

it("takes a flood of one-byte frames in one chunk", () => {
  expect(read(Buffer.concat(Array(50_000).fill(frame(1, Buffer.from("x")))))).toHaveLength(50_000);
});
