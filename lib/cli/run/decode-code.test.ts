import fc from "fast-check";
import { expect, it } from "vitest";
import { LimitproofError } from "../../contract";
import { decodeCode, languageOf } from "./decode-code";

const CODE = 'print("café")\n';
const utf16 = () => Buffer.from(`\uFEFF${CODE}`, "utf16le");

it.each([
  ["UTF-8 with a mark", Buffer.from(`\uFEFF${CODE}`), CODE],
  ["UTF-16, as PowerShell saves it", utf16(), CODE],
  ["big-endian UTF-16", utf16().swap16(), CODE],
  ["a declared Latin-1", Buffer.from(`# coding: latin-1\n${CODE}`, "latin1"), `# coding: latin-1\n${CODE}`],
  ["a declared Windows-1252", Buffer.from("# coding=cp1252\n\x80", "latin1"), "# coding=cp1252\n€"],
  ["a declared EUC-JP", Buffer.from("# coding: euc_jp\n\xb4\xc1", "latin1"), "# coding: euc_jp\n漢"],
])("reads %s", (_name, bytes, text) => expect(decodeCode("job.py", bytes)).toBe(text));

it.each([Buffer.from(`pass\n${CODE}`, "latin1"), Buffer.from("pass\n\0"), Buffer.from(CODE, "utf16le")])(
  "guesses no encoding: %#",
  (bytes) => {
    expect(() => decodeCode("job.py", bytes)).toThrow("job.py: is not UTF-8 text; save it as UTF-8");
  },
);

it("gives text with no NUL, or names the cause, for any bytes", () => {
  const starts = fc.constantFrom("", "\xff\xfe", "\xfe\xff", "# coding: euc_jp\n", "# coding: none\n");
  const property = fc.property(starts, fc.uint8Array(), (start, rest) => {
    try {
      return !decodeCode("job.py", Buffer.concat([Buffer.from(start, "latin1"), rest])).includes("\0");
    } catch (error) {
      return error instanceof LimitproofError && /save it as UTF-8/.test(error.message);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it.each([
  ["JOB.JS", "", "node"],
  ["job.py", "#!/bin/sh", "python"],
  ["job", "#!/usr/bin/env bash\n", "shell"],
  ["job", "#!/usr/bin/python3\r# not sh", "python"],
])("takes %s with %j for %s", (file, code, language) => expect(languageOf(file, code)).toBe(language));
