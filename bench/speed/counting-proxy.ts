import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { runFolder } from "../../e2e/lab/lab-run";

export interface CountingProxy {
  url: string;
  calls: () => number;
  close: () => void;
}

/** Passes a local engine's socket on, and counts the requests to it. */
export async function countingProxy(engineUrl: string): Promise<CountingProxy> {
  const path = join(mkdtempSync(join(runFolder(), "proxy-")), "docker.sock");
  let calls = 0;
  const server = createServer({ allowHalfOpen: true }, (client) => {
    const engine = connect({ path: engineUrl.replace("unix://", ""), allowHalfOpen: true });
    client.on("data", (chunk: Buffer) => (calls += chunk.toString("latin1").split(" HTTP/1.1\r\n").length - 1));
    client.on("error", () => engine.destroy()).pipe(engine);
    engine.on("error", () => client.destroy()).pipe(client);
  });
  await once(server.listen(path), "listening");
  return { url: `unix://${path}`, calls: () => calls, close: () => server.close() };
}
