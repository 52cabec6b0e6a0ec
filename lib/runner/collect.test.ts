import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { chooseArtifacts } from "./artifacts";
import { parseCollected } from "./collect";

const BOUNDARY = "0123456789abcdef0123456789abcdef";
const RUNS = { seed: 20, numRuns: 300 };
const record = (kind: string, path: string | Buffer) =>
  Buffer.concat([Buffer.from(`${BOUNDARY}${kind}/tmp/`), Buffer.from(path), Buffer.from([0])]);
const mark = (kind: string, content: Uint8Array = Buffer.alloc(0)) =>
  Buffer.concat([Buffer.from(`${BOUNDARY}${kind}\0`), content]);
const batch = (sent: { path: string | Buffer; content: Uint8Array }[], verdict = "K") =>
  Buffer.concat([
    ...sent.map(({ path }) => record("N", path)),
    ...sent.map(({ content }) => mark("=", content)),
    mark(verdict),
  ]);
const END = Buffer.from(`${BOUNDARY}E\0`);
const parse = (...parts: Buffer[]) => parseCollected(Buffer.concat(parts), BOUNDARY, 100);

const name = fc.string({ unit: "grapheme", minLength: 1 }).filter((text) => !/[\0/]|^\.\.?$/.test(text));
const files = fc.array(
  fc.record({ path: name, content: fc.uint8Array({ maxLength: 100 }).map((bytes) => Buffer.from(bytes)) }),
);

describe("parseCollected", () => {
  it("gives back any files, and from a stream that is cut short only whole ones", () => {
    fc.assert(
      fc.property(files, fc.nat(), (sent, cut) => {
        const bytes = Buffer.concat([batch(sent.slice(0, 3)), batch(sent.slice(3)), END]);
        expect(parse(bytes)).toEqual({ files: sent, skipped: [], atFileCap: [], complete: true });
        const part = parse(bytes.subarray(0, cut % (bytes.length - 1)));
        expect([part.files, part.complete]).toEqual([sent.slice(0, part.files.length), false]);
      }),
      RUNS,
    );
  });

  it("never yields a path that leaves the folder, whatever a shell sends", () => {
    const piece = fc.constantFrom(BOUNDARY, "N", "=", "K", "X", "L", "E", "/tmp/", "..", "/", ".", "a", "\0", "\xff");
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 60, size: "max" }), (pieces) => {
        for (const { path } of parse(Buffer.from(pieces.join(""), "latin1"), END).files)
          expect(path).not.toMatch(/(^|\/)\.{0,2}(\/|$)|\0/);
      }),
      RUNS,
    );
  });

  it("sets aside what is too large, unreadable, unnameable or no regular file", () => {
    const parts = [
      batch([{ path: "big", content: Buffer.alloc(101) }]),
      batch([{ path: "bad", content: Buffer.alloc(1) }], "X"),
      record("U", "bad"),
      batch([{ path: Buffer.from([0xff]), content: Buffer.alloc(1) }]),
      record("L", "link"),
    ];
    const { files: kept, skipped } = parse(...parts, END);
    expect([kept, skipped.map(({ why }) => why)]).toEqual([
      [],
      ["too-large", "unreadable", "unreadable", "not-regular"],
    ]);
  });
});

describe("chooseArtifacts", () => {
  it("goes on past a file that does not fit, and says when the walk was cut short", () => {
    const sized = (path: string, size: number) => ({ path, content: Buffer.alloc(size) });
    const collected = {
      files: [sized("a", 6), sized("b", 6), sized("c", 4)],
      skipped: [],
      atFileCap: [],
      complete: false,
    };
    const { artifacts, omitted } = chooseArtifacts(collected, [], { maxFiles: 5, maxBytes: 10 });
    expect(artifacts.map(({ path }) => path)).toEqual(["a", "c"]);
    expect(omitted?.message).toMatch(/"b"\. The working folder could not be read to its end/);
  });
});
