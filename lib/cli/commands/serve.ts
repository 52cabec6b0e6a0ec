import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Command, InvalidArgumentError, Option } from "commander";
import { shellQuote } from "../../contract";
import { collect, dataOption } from "../options";

interface ServeFlags {
  port: number;
  host: string;
  data: string;
  engine?: string[];
  config?: string;
  publicUrl?: string;
}

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError("Use 1 to 65535, or 0 for any free port.");
  return Number(text);
}

function publicUrl(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError("Use a scheme and a host with no path, such as https://sandboxes.example.com.");
}

export function serveCommand(): Command {
  return new Command("serve")
    .description("start the dashboard and the API")
    .option("--port <PORT>", "the port to listen on", port, 4780)
    .option("--host <ADDRESS>", "the address to listen on", "127.0.0.1")
    .addOption(dataOption())
    .option(
      "--engine <NAME=URL>",
      "watch this engine instead of discovering them; may be repeated, and the first is the default",
      collect,
    )
    .addOption(
      new Option(
        "--config <FILE>",
        "the policy file; by default limitproof.yaml in the data folder, if it is there",
      ).env("LIMITPROOF_CONFIG"),
    )
    .option("--public-url <URL>", "where browsers reach it through a proxy", publicUrl)
    .action(serve);
}

/** Only a terminal gets the token: any other output may be a journal. One that the operator chose is theirs already. */
function readyLine(url: string, madeToken: string | null, dataDir: string): string {
  if (madeToken === null) return `limitproof is ready at ${url}`;
  if (process.stdout.isTTY) return `limitproof is ready. Sign in at ${url}/?token=${madeToken}`;
  const script = process.argv[1] ?? "";
  const program = script.endsWith(".js") ? `node ${shellQuote(script)}` : "limitproof";
  return `limitproof is ready at ${url} (for the sign-in link, run: ${program} link --data ${shellQuote(dataDir)})`;
}

async function serve(flags: ServeFlags): Promise<void> {
  // Optimising the WebAssembly of Prisma's query compiler, which is seldom called, would keep 40 MB for good.
  setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");
  // On a large machine V8 lets the heap grow fourfold between collections.
  setFlagsFromString("--heap-growing-percent=30");
  // The young generation would grow by 30 MB under the steady garbage of sampling, and save no time by it.
  setFlagsFromString("--semi-space-growth-factor=1");
  const [{ startServer }, { parseEngineFlag }, { dockerEndpoints }, { findConfig, loadConfig }, { createLogger }] =
    await Promise.all([
      import("../../server/server"),
      import("../../docker/discovery"),
      import("../../docker/endpoints"),
      import("../../config/load-config"),
      import("../../util/logger"),
    ]);
  const log = createLogger();
  const adminToken = process.env.LIMITPROOF_TOKEN?.trim() || undefined;
  const stopAsked = new Promise((stop) =>
    ["SIGTERM", "SIGINT", "SIGHUP"].forEach((signal) => process.on(signal, stop)),
  );
  // One request's or container's oversight must not end every other execution.
  process.on("unhandledRejection", (err) => log.error({ err }, "unhandled rejection"));

  const configFile = findConfig(flags.config, flags.data);
  if (configFile) log.info({ file: configFile }, "reading the policy");
  const config = loadConfig(configFile);
  const engines = flags.engine?.map(parseEngineFlag) ?? config.engines;
  const dataDir = resolve(flags.data);
  const server = await startServer({
    ...flags,
    dataDir,
    findEngines: () => dockerEndpoints(engines, { dataDir, log }),
    policy: config.policy,
    adminToken,
    log,
  });
  const url = flags.publicUrl ?? server.url;
  console.log(readyLine(url, adminToken ? null : server.app.adminToken, dataDir));

  log.info({ signal: await stopAsked }, "stopping");
  await server.close().catch((err: unknown) => {
    log.error({ err }, "cannot stop cleanly");
    process.exitCode = 1;
  });
  // Next keeps handles of its own open.
  process.exit();
}
