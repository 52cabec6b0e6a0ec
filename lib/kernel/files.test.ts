import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { OpenFiles } from "./files";

it("reads an open file whole, however long it has grown", () => {
  const folder = mkdtempSync(join(tmpdir(), "limitproof-files-"));
  const [path, files] = [join(folder, "status"), new OpenFiles()];
  onTestFinished(() => {
    files.close();
    rmSync(folder, { recursive: true });
  });
  for (const groups of [1, 30_000]) {
    const status = `Groups:\t${"65534 ".repeat(groups)}\nCapEff:\t00000000a80425fb\n`;
    writeFileSync(path, status);
    expect(files.read(path)).toBe(status);
  }
});
