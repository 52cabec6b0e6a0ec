import { mkdtempSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { loadConfig } from "../../config/load-config";
import { parseEngineFlag } from "../../docker/discovery";
import { dockerEndpoints } from "../../docker/endpoints";
import { createApp, type App } from "../../server/app";
import { createLogger } from "../../util/logger";

/** Lends `use` the running parts, on a data folder that is thrown away, so that a server's own is never touched. */
export async function withScratchApp<T>(
  flags: { engines: string[]; config?: string },
  use: (app: App) => Promise<T>,
): Promise<T> {
  const config = loadConfig(flags.config);
  const engines = flags.engines.length > 0 ? flags.engines.map(parseEngineFlag) : config.engines;
  const policy = { ...config.policy, pool: { ...config.policy.pool, size: 0 } };
  const log = createLogger(process.env.LIMITPROOF_LOG_LEVEL || "silent");

  const dataDir = mkdtempSync(join(tmpdir(), "limitproof-"));
  process.once("exit", () => rmSync(dataDir, { recursive: true, force: true }));
  // A sandbox removes itself when its connection drops.
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  }
  const app = await createApp({ dataDir, findEngines: () => dockerEndpoints(engines, { dataDir, log }), policy, log });
  try {
    return await use(app);
  } finally {
    await app.close();
  }
}
