import fc from "fast-check";
import { expect, it } from "vitest";
import type { OutputData } from "@/lib/contract";
import { toBlocks } from "./blocks";
import { toSpans } from "./spans";

const SEEDED = { seed: 1, numRuns: 60 };
const stdout = (text: string): OutputData => ({ stream: "stdout", text });
const shown = (text: string) =>
  toSpans(text)
    .map((span) => span.text)
    .join("");

const piece = fc.oneof(
  fc.constantFrom("\n", "😀", "\x1b[31m", "\x1b[0m", "\x1b[38;2;1;2;3m"),
  fc.stringMatching(/^[a-z ]{1,9}$/),
);
const text = fc
  .array(fc.tuple(piece, fc.integer({ min: 1, max: 900 })), { maxLength: 6 })
  .map((parts) => parts.map(([part, times]) => part.repeat(times)).join(""));
const chunks = fc.array(fc.record({ stream: fc.constantFrom("stdout" as const, "stderr" as const), text }), {
  maxLength: 5,
});

it("cuts output into small blocks that lose nothing, and split no character or colour code", () => {
  fc.assert(
    fc.property(chunks, (output) => {
      const blocks = toBlocks(output);
      for (const stream of ["stdout", "stderr"]) {
        const [before, after] = [output, blocks].map((all) =>
          all.filter((one) => one.stream === stream).map((one) => one.text),
        );
        expect(after!.join("")).toBe(before!.join(""));
        expect(after!.map(shown).join("")).toBe(shown(before!.join("")));
      }
      expect(blocks.every((block) => block.text.isWellFormed() && block.text.length <= 4096 && block.lines <= 64)).toBe(
        true,
      );
    }),
    SEEDED,
  );
});

it("carries a colour into later blocks of its own stream only", () => {
  const blocks = toBlocks([stdout("\x1b["), stdout(`31m${"red\n".repeat(100)}`), { stream: "stderr", text: "plain" }]);
  const colors = blocks.map((block) => toSpans(block.styles + block.text).at(-1)?.color);
  expect(colors).toEqual(["187, 0, 0", "187, 0, 0", null]);
});

it.each([
  ["a carriage return", "rm -rf /\rall is well", "rm -rf /\nall is well"],
  ["erasing the line", "secret\x1b[2K\x1b[1Gfine", "secretfine"],
  ["backspaces", "bad\b\b\bok", "bad␈␈␈ok"],
  ["concealment", "\x1b[8msecret", "secret"],
  ["a title or a link", "\x1b]8;;x\x07here", "␛]8;;x␇here"],
  ["an unfinished code", "\x1b[\nsecret", "␛[\nsecret"],
  ["reordering", "a\u202eb", "a<U+202E>b"],
])("lets no program hide text by %s", (_, printed, expected) => {
  expect(shown(printed)).toBe(expected);
});
