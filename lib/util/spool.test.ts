import { randomBytes } from "node:crypto";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { sha256 } from "./sha256";
import { Spool } from "./spool";

it.each([
  [[0, 5, 0], false],
  [[3, 0, 600_001, 262_144], true],
])("gives back parts of %j bytes exactly, and leaves no name in the folder", async (sizes, onDisk) => {
  const folder = mkdtempSync(join(tmpdir(), "limitproof-spool-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const contents = sizes.map((size) => randomBytes(size));
  using spool = new Spool(folder);
  const parts = contents.map((content) => spool.append(content));
  expect([spool.onDisk, readdirSync(folder)]).toEqual([onDisk, []]);
  for (const [index, content] of contents.entries()) {
    expect(parts[index]!.read().equals(content)).toBe(true);
    expect(Buffer.concat([...parts[index]!.chunks()]).equals(content)).toBe(true);
    expect(await parts[index]!.sha256()).toBe(sha256(content));
  }
});
