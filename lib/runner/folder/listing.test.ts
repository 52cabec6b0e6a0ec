import fc from "fast-check";
import { expect, it } from "vitest";
import { parseListing } from "./listing";

const TIME = "2026-01-01 00:00:00.250000000 +0000";
const record = (path: string, mode = "81a4", inode = 7) =>
  `SEP${mode}|${inode}|3|1767225600|${TIME}|${TIME}|${TIME}|./${path}\n`;
const parse = (text: string | Buffer) => parseListing(Buffer.from(text), "SEP", true);

it("reads any name that a folder can hold", () => {
  const name = fc
    .string({ unit: fc.constantFrom("a", "|", "\n", " ", "é", ".", "\\"), minLength: 1 })
    .filter((text) => !/^\.\.?$/.test(text));
  const property = fc.property(fc.uniqueArray(name), (names) => {
    const { entries, complete } = parse(names.map((each) => record(each)).join(""));
    expect([complete, entries.map(({ path }) => path)]).toEqual([true, names.toSorted()]);
  });
  fc.assert(property, { seed: 1 });
  expect(parse(record("f")).entries).toMatchObject([
    { type: "file", mode: 0o644, sizeBytes: 3, mtime: "1767225600.250000000" },
  ]);
});

it.each([
  ["leads up", record("../x")],
  ["is absolute", record("/x")],
  ["is below a link", record("l", "a1ff") + record("l/x")],
  ["has no folder", record("d/x")],
  ["is listed twice", record("l", "a1ff") + record("l", "41ed") + record("l/x")],
  ["is cut off", record("x").slice(0, 30)],
])("is incomplete, and so never saved, if a path %s", (_, text) => expect(parse(text).complete).toBe(false));

it("sets apart pipes and names that are not UTF-8, and distrusts the times of a mapped file", () => {
  const mapping = "7f00-7f01 rw-s 00000000 00:2a 9 /tmp/mapped\n";
  const listing = parse(
    Buffer.from(mapping + record("pipe", "11a4") + record("\xff") + record("mapped", "81a4", 9), "latin1"),
  );
  expect(listing).toMatchObject({
    special: ["pipe"],
    unnamed: ["\uFFFD"],
    entries: [{ path: "mapped", accessed: null }],
  });
});
