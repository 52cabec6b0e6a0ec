import { until } from "../../scripts/setup/until";
import type { LabEngine } from "./engines";
import { containersOf } from "./looking";
import type { LabServer } from "./server";

/** The id of a warm sandbox whose Python has started. The server must have a pool of one, and have just run a snippet. */
export async function waitingSandbox(server: LabServer, engine: LabEngine): Promise<string> {
  let ids: string[] = [];
  await until("a warm sandbox", async () => {
    const isIdle = (await server.client.listEngines())[0]?.idleSandboxes === 1;
    return isIdle && (ids = await containersOf(server, engine)).length === 1;
  });
  const processes = await engine.docker("top", ids[0]!, "-o", "pid,args");
  if (!processes.includes("python3 main.py")) throw new Error(`No Python is waiting:\n${processes}`);
  return ids[0]!;
}
