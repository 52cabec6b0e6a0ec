import { randomBytes } from "node:crypto";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { Readable } from "node:stream";
import { expect, it, onTestFinished } from "vitest";
import { spool } from "./spool";

it.each([
  [[0, 5, 0], false],
  [[3, 0, 600_001, 262_144], true],
])("gives back parts of %j bytes exactly, and leaves no name in the folder", async (sizes, onDisk) => {
  const folder = mkdtempSync(join(tmpdir(), "limitproof-spool-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const contents = sizes.map((size) => randomBytes(size));
  await using kept = await spool(folder, contents);
  expect([kept.onDisk, readdirSync(folder)]).toEqual([onDisk, []]);
  for (const [index, content] of contents.entries()) {
    expect((await kept.parts[index]!.read()).equals(content)).toBe(true);
    expect((await buffer(Readable.from(kept.parts[index]!.chunks()))).equals(content)).toBe(true);
  }
});
