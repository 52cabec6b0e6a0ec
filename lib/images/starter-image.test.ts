import { chmodSync, linkSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { extract } from "tar-stream";
import { afterAll, describe, expect, it } from "vitest";
import { shellQuote } from "../contract";
import { findPrograms } from "./find-programs";
import { addPython } from "./host-python";
import { RootFs } from "./root-fs";
import { librariesIn } from "./shared-libraries";
import { buildStarterImage } from "./starter-image";
import { tarOf } from "./tar-of";

const folder = mkdtempSync("/tmp/limitproof-images-");
afterAll(() => rmSync(folder, { recursive: true }));

function script(name: string, body: string) {
  const path = join(folder, name);
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

async function unpack(root: RootFs) {
  const entries = new Map();
  for await (const entry of tarOf(root.entries).pipe(extract())) {
    entries.set(entry.header.name, { ...entry.header, text: await text(entry) });
  }
  return entries;
}

it("says what to do on a host that is not Linux", async () => {
  await expect(buildStarterImage({} as never, "darwin")).rejects.toThrow(/darwin cannot run.*docker load/);
});

describe("Python", () => {
  it("is left out with a warning when no candidate runs", async () => {
    const found = await addPython(new RootFs(), [script("broken-shim", "exit 127")]);
    expect(found).toEqual({ name: null, warnings: [expect.stringContaining("Install python3")] });
  });

  it("is the program behind a shim, without the host's own packages", async () => {
    const shim = script("shim", `exec ${shellQuote(findPrograms("python3")[0]!)} "$@"`);
    const root = new RootFs();
    expect((await addPython(root, [shim])).name).toMatch(/^Python 3\./);
    const paths = [...root.entries.keys()];
    expect(paths.some((path) => path.endsWith("/json/decoder.py"))).toBe(true);
    expect(paths.filter((path) => /\/shim$|(site|dist)-packages/.test(path))).toEqual([]);
  });
});

describe("the root file system", () => {
  it("holds private, setuid and linked files as plain ones that anyone may read", async () => {
    const tree = join(folder, "tree");
    mkdirSync(tree, { mode: 0o700 });
    writeFileSync(join(tree, "a"), "content");
    chmodSync(join(tree, "a"), 0o4700);
    linkSync(join(tree, "a"), join(tree, "b"));
    symlinkSync("nowhere", join(tree, "dangling"));
    const root = new RootFs();
    root.copy(tree, { to: "/x" });

    const entries = await unpack(root);
    expect(entries.get("x")).toMatchObject({ type: "directory", mode: 0o755 });
    expect(entries.get("x/a")).toMatchObject({ type: "file", mode: 0o755, uid: 0, text: "content" });
    expect(entries.get("x/b")).toMatchObject({ type: "link", linkname: "x/a" });
    expect(entries.has("x/dangling")).toBe(false);
  });

  it("fails the stream when a file goes missing", async () => {
    const root = new RootFs();
    root.copy(script("gone", ""));
    rmSync(join(folder, "gone"));
    await expect(text(tarOf(root.entries))).rejects.toThrow(/ENOENT/);
  });
});

describe("ldd's output (constructed)", () => {
  it("gives the loader under both its names, and nothing for what has no file", () => {
    const output = `\tlinux-vdso.so.1 (0x00007ffc)\n\tlibgone.so.1 => not found\n\tstatically linked
\t/lib64/ld-linux-x86-64.so.2 => /usr/lib64/ld-linux-x86-64.so.2 (0x00007f20)\n`;
    expect(librariesIn(output)).toEqual(["/lib64/ld-linux-x86-64.so.2", "/usr/lib64/ld-linux-x86-64.so.2"]);
  });

  it("gives each path once, with its spaces and brackets", () => {
    const paths = fc.array(fc.stringMatching(/^\/[\w ()é./+-]{0,20}\.so$/));
    const property = fc.property(paths, (all) => {
      const output = all.map((path) => `\tlib.so => ${path} (0x00007f20)\n`).join("");
      expect(librariesIn(output)).toEqual([...new Set(all)]);
    });
    fc.assert(property, { seed: 1 });
  });
});
