import { containersOf } from "../../e2e/lab/looking";
import type { LabServer } from "../../e2e/lab/server";
import { until } from "../../scripts/setup/until";
import { median, print, ratio, timed } from "./figures";
import { dockerRun, inParallel, limitproofRun, withServer, type Stage } from "./stage";

const [ROUNDS, EXECUTIONS, CLIENTS] = [3, 96, 8];

export async function throughput(stage: Stage): Promise<void> {
  const { engine, scaled } = stage;
  const count = scaled(EXECUTIONS);
  const rates = { docker: [] as number[], limitproof: [] as number[] };
  // The clock stops only once every used sandbox is gone and the pool is full again.
  const ours = async (server: LabServer): Promise<void> => {
    await inParallel(count, CLIENTS, () => limitproofRun(server));
    const idle = async (): Promise<number | undefined> => (await server.client.listEngines())[0]?.idleSandboxes;
    await until("the used sandboxes to go", async () => (await containersOf(server, engine)).length === (await idle()));
  };

  for (let round = 0; round < ROUNDS; round++) {
    // No server runs beside the baseline, which it would watch.
    rates.docker.push((1000 * count) / (await timed(() => inParallel(count, CLIENTS, () => dockerRun(stage)))));
    await withServer({ engines: { engine } }, async (server) => {
      await ours(server);
      rates.limitproof.push((1000 * count) / (await timed(() => ours(server))));
    });
  }
  const [theirs, ourRate] = [median(rates.docker), median(rates.limitproof)];
  print(`${CLIENTS} docker run loops`, `${theirs.toFixed(2)} a second`);
  print(`limitproof, ${CLIENTS} clients`, `${ourRate.toFixed(2)} a second`, ratio(ourRate, theirs));
}
