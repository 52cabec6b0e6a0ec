import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import ts from "typescript";

const ENTRIES = {
  index: "lib/client/index.ts",
  ...Object.fromEntries(["deepagents", "openai-agents", "ai"].map((name) => [name, `lib/adapters/${name}.ts`])),
};
const OUT = "dist/client";

rmSync(OUT, { recursive: true, force: true });
// Split, so that the adapters and the client have one ApiError between them.
await build({
  entryPoints: ENTRIES,
  outdir: OUT,
  bundle: true,
  splitting: true,
  packages: "external",
  format: "esm",
  target: "es2022",
});

const { config } = ts.readConfigFile("tsconfig.json", (path) => ts.sys.readFile(path)) as { config: unknown };
const program = ts.createProgram(Object.values(ENTRIES), {
  ...ts.parseJsonConfigFileContent(config, ts.sys, ".").options,
  noEmit: false,
  incremental: false,
  declaration: true,
  emitDeclarationOnly: true,
  rootDir: "lib",
  outDir: join(OUT, "types"),
});
const { diagnostics } = program.emit(undefined, (path, text, _bom, _onError, sources) => {
  // Node's module resolution, which a caller's compiler may use, wants whole file names.
  const complete = (specifier: string): string =>
    ts.sys.directoryExists(join(dirname(sources?.[0]?.fileName ?? ""), specifier))
      ? `${specifier}/index.js`
      : `${specifier}.js`;
  ts.sys.writeFile(path, text.replace(/(?<=(?:from |import\()")\.[^"]*/g, complete));
});
if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({})));
