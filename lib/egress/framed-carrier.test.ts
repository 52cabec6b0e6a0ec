import { once } from "node:events";
import { Writable, type Duplex } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, it } from "vitest";
import { FramedCarrier } from "./framed-carrier";
import { FRAME, frameHeader, frameSplitter, MAX_DATA_BYTES, WINDOW, type Frame } from "./frames";

const data = (id: number, bytes: Buffer) => Buffer.concat([frameHeader(FRAME.data, id, bytes.length), bytes]);
const open = (id: number) => frameHeader(FRAME.open, id);
const times = (count: number, make: (index: number) => Buffer) =>
  Array.from({ length: count }, (_, index) => make(index));

/** A carrier whose relay is the test, as a program can make itself. */
function carrierOf({ reads = true } = {}) {
  const [sent, accepted] = [[] as Frame[], [] as Duplex[]];
  const split = frameSplitter((frame) => sent.push(frame));
  const toRelay = new Writable({ write: (chunk, _encoding, done) => reads && (split(chunk), done()) });
  const carrier = new FramedCarrier(toRelay, { maxOpen: 2, count() {}, accept: (each) => accepted.push(each) });
  return { sent, accepted, say: (...frames: Buffer[]) => carrier.read(Buffer.concat(frames)) };
}

it("gives a connection's bytes whole, however the stream is cut", async () => {
  const pieces = fc.array(fc.uint8Array({ minLength: 1 }), { maxLength: WINDOW.outward });
  const property = fc.asyncProperty(pieces, fc.integer({ min: 1, max: 30 }), async (list, size) => {
    const { say, accepted } = carrierOf();
    const stream = Buffer.concat([
      open(1),
      ...list.map((each) => data(1, Buffer.from(each))),
      frameHeader(FRAME.end, 1),
    ]);
    for (let at = 0; at < stream.length; at += size) say(stream.subarray(at, at + size));
    expect(await buffer(accepted[0]!)).toEqual(Buffer.concat(list));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

it("sends no more than the relay has room for", async () => {
  const { say, sent, accepted } = carrierOf();
  say(open(1));
  const finished = once(accepted[0]!.end(Buffer.alloc((WINDOW.inward + 2) * MAX_DATA_BYTES)), "finish");
  await tick();
  expect(sent).toHaveLength(WINDOW.inward);
  say(frameHeader(FRAME.ack, 1, 2));
  await finished;
  expect(sent.slice(WINDOW.inward).map(({ kind }) => kind)).toEqual([FRAME.data, FRAME.data, FRAME.end]);
});

it("resets connections past its cap", () => {
  const { say, sent, accepted } = carrierOf();
  say(open(1), open(2), open(3));
  expect(accepted).toHaveLength(2);
  expect(sent).toMatchObject([{ kind: FRAME.reset, id: 3 }]);
});

it.each([
  ["a frame that is too large", [frameHeader(FRAME.data, 1, 2 ** 31)]],
  ["more data than was acknowledged", times(WINDOW.outward + 1, () => data(1, Buffer.of(0)))],
  ["data after the end", [frameHeader(FRAME.end, 1), data(1, Buffer.of(0))]],
  ["room that it never used", [frameHeader(FRAME.ack, 1, 1)]],
  ["a connection twice", [open(1)]],
  ["an unknown kind", [frameHeader(99, 1)]],
  ["a flood for no connection", times(100, () => frameHeader(FRAME.end, 7))],
  ["answers that nobody asked for", times(100, () => frameHeader(FRAME.ping, 0))],
])("cuts off a relay that sends %s", (_name, frames) => {
  expect(() => carrierOf().say(open(1), ...frames)).toThrow(RangeError);
});

it("cuts off a relay that never reads its answers", () => {
  expect(() => carrierOf({ reads: false }).say(...times(20_000, open))).toThrow("does not read");
});
