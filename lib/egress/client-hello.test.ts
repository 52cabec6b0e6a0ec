import fc from "fast-check";
import { expect, it } from "vitest";
import { readClientHello } from "./client-hello";
import { clientHello } from "./fixtures/client-hello";

const HELLO = await clientHello("example.org");
const NAMED = { kind: "hello", names: ["example.org"] };
const record = (content: Buffer, type = 22) =>
  Buffer.concat([Buffer.of(type, 3, 1, content.length >> 8, content.length & 255), content]);

it("reads the name in a real hello, and none where there is none", async () => {
  expect(readClientHello(HELLO)).toEqual(NAMED);
  expect(readClientHello(await clientHello(""))).toEqual({ kind: "hello", names: [] });
});

it("waits for the whole hello, wherever its bytes or its records are cut", () => {
  const message = HELLO.subarray(5);
  for (let at = 1; at < message.length; at++) {
    expect(readClientHello(HELLO.subarray(0, at))).toEqual({ kind: "incomplete" });
    expect(readClientHello(Buffer.concat([record(message.subarray(0, at)), record(message.subarray(at))]))).toEqual(
      NAMED,
    );
  }
});

it.each([
  ["another protocol", Buffer.from("SSH-2.0-OpenSSH"), "not-tls"],
  ["a hello behind an alert", Buffer.concat([record(Buffer.of(1, 90), 21), HELLO]), "malformed"],
  ["empty records without end", Buffer.concat(Array(17).fill(record(Buffer.of()))), "malformed"],
  ["a record too long to hold", Buffer.of(22, 3, 1, 255, 255), "malformed"],
])("knows %s", (_name, bytes, kind) => expect(readClientHello(bytes)).toEqual({ kind }));

it("never throws, and reads no name that is not in the bytes", () => {
  const changes = fc.array(fc.tuple(fc.nat(HELLO.length - 1), fc.nat(255)), { maxLength: 6 });
  const property = fc.property(changes, (list) => {
    const bytes = Buffer.from(HELLO);
    for (const [at, byte] of list) bytes[at] = byte;
    const hello = readClientHello(bytes);
    return hello.kind !== "hello" || hello.names.every((name) => bytes.includes(name, 0, "latin1"));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
