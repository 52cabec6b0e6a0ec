import { findPrograms } from "../../lib/images/find-programs";
import { until } from "../../scripts/setup/until";
import { folderWith, startCommand } from "./commands";
import type { PrivateEngine } from "./engines";

/** On the loopback of the engine's own network namespace, where nothing else listens. */
export const REGISTRY = "127.0.0.1:5000";

export const LOGIN = { Username: "lab", Secret: "lab-password" };
const HTPASSWD = "lab:$2b$04$abcdefghijklmnopqrstuuRmh8HtELSGLRIbn8Tav9ZLLfCC8wwMW\n";

/** Starts a real registry for this test, which only this engine can reach. A private one admits `LOGIN` alone. */
export async function startRegistry(engine: PrivateEngine, isPrivate = false): Promise<void> {
  const config = {
    version: "0.1",
    storage: { filesystem: { rootdirectory: "blobs" } },
    http: { addr: REGISTRY },
    ...(isPrivate && { auth: { htpasswd: { realm: "lab", path: "htpasswd" } } }),
  };
  const cwd = folderWith({ "config.yml": JSON.stringify(config), htpasswd: HTPASSWD });
  const serve = [findPrograms("docker-registry")[0]!, "serve", "config.yml"];
  const registry = startCommand(["nsenter", `--net=/proc/${engine.pid}/ns/net`, ...serve], { cwd });
  let log = "";
  registry.process.stderr.on("data", (text: string) => (log += text));
  await until("the registry", () => log.includes("listening on") || registry.process.exitCode !== null);
  if (registry.process.exitCode !== null) throw new Error(log);
}
