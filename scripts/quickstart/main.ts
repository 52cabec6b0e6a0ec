import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "../../lib/contract";
import { connect } from "../../lib/docker/connect";
import { parseEngineFlag } from "../../lib/docker/discovery";
import { defaultDataDir } from "../../lib/util/data-dir";
import { ensureEngine } from "../setup/ensure-engine";
import { ensureBuild } from "./ensure-build";
import { ensureImages } from "./ensure-images";

const flags = process.argv.slice(2);
// The rest are for `serve` to judge.
const { values } = parseArgs({
  strict: false,
  options: {
    data: { type: "string" },
    engine: { type: "string", multiple: true },
    help: { type: "boolean", short: "h" },
  },
});
const explicit = (values.engine ?? []).map((flag) => parseEngineFlag(String(flag)));
const dataDir = typeof values.data === "string" ? values.data : defaultDataDir();

await ensureBuild();
if (values.help) await serve();
else {
  const { endpoint, release } = await ensureEngine(explicit, resolve(dataDir, "engine"));
  try {
    if (endpoint) {
      const { api: engine } = await connect(endpoint);
      // Watching works without an image, and the Run screen says what is missing.
      await ensureImages(engine).catch((error) => console.log(messageOf(error)));
      engine.close();
    } else console.log("No engine answers. The dashboard says why, and picks one up as soon as it does.");
    await serve();
  } finally {
    await release();
  }
}

async function serve(): Promise<void> {
  const server = spawn(process.execPath, ["dist/cli.js", "serve", ...flags], { stdio: "inherit" });
  // The server goes first, as it needs its engine to remove its sandboxes.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => server.kill("SIGTERM"));
  const [code] = (await once(server, "exit")) as [number | null];
  process.exitCode = code ?? 1;
}
