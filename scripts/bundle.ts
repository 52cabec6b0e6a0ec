import { chmod, readdir, rm } from "node:fs/promises";
import { build } from "esbuild";

// Chunks are named by their content, so old ones would pile up.
for (const name of await readdir("dist").catch(() => [])) if (name.endsWith(".js")) await rm(`dist/${name}`);
await build({
  entryPoints: { cli: "lib/cli/main.ts" },
  outdir: "dist",
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  target: "node20",
  // What a command loads with import() stays out of the other commands' start-up.
  splitting: true,
  banner: { js: "#!/usr/bin/env node" },
  logLevel: "warning",
});
await chmod("dist/cli.js", 0o755);
