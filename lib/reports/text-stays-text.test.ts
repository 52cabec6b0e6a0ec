import fc from "fast-check";
import { expect, it } from "vitest";
import { csvRow } from "./csv-export";
import { markup } from "./html/markup";
import { reveal } from "./reveal";

const hostile = fc.string({ unit: fc.constantFrom(..."=+-@＝;,\"'<>&\\ \t\r\n\0\x1b\u202ea1") });

it("starts no cell with a formula, whether rows are split at commas, semicolons or line breaks", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const row = csvRow([text]);
      for (const cell of row.split(/[;\n]/)) expect(cell).not.toMatch(/^[\s"]*[-+=@＝]/);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it("leaves numbers, plain text and gaps as they are, and marks a cut", () => {
  expect(csvRow([-1, 0, null, false, 'a "b", c', "x\ny\r\n\\n"])).toBe('-1,0,,false,"a ""b"", c","x\ny\r\n\\n"\r\n');
  expect(csvRow([`${"x".repeat(1999)}😀`])).toBe(`${"x".repeat(1999)}…\r\n`);
});

it("lets no text add a tag or end an attribute", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(markup`<p title="${text}">${[text]}</p>`.source).toMatch(/^<p title="[^<>"]*">[^<>"]*<\/p>$/);
    }),
    { seed: 1, numRuns: 200 },
  );
});

it("spells out what would hide or reorder code, and nothing else", () => {
  expect(reveal("ok\u202e = 1\r#\u{e0041}")).toBe("ok<U+202E> = 1<U+000D>#<U+E0041>");
  expect(reveal("\té 👩‍🔬 مرحبا\r\n")).toBe("\té 👩‍🔬 مرحبا\n");
});
