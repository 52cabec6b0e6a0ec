import { setTimeout as sleep } from "node:timers/promises";
import { median, print, ratio, spread, timed } from "./figures";
import { dockerRun, limitproofRun, withServer, type Stage } from "./stage";

const [ROUNDS, WARM_UP] = [40, 30];
/** Long enough for a removal and a refill, so that no contender pays for another's. */
const REST_MS = 900;

export async function latency(stage: Stage): Promise<void> {
  const engines = { engine: stage.engine };
  const times = { docker: [] as number[], warm: [] as number[], cold: [] as number[] };
  await withServer({ engines }, (warm) =>
    withServer({ engines, config: "pool: { size: 0 }" }, async (cold) => {
      const contenders = {
        docker: () => dockerRun(stage),
        warm: () => limitproofRun(warm),
        cold: () => limitproofRun(cold),
      };
      for (let round = 0; round < stage.scaled(WARM_UP); round++)
        await Promise.all([contenders.warm(), contenders.cold()]);
      for (let round = 0; round < stage.scaled(ROUNDS); round++) {
        for (const name of ["docker", "warm", "cold"] as const) {
          await sleep(REST_MS);
          times[name].push(await timed(contenders[name]));
        }
      }
    }),
  );
  print("docker run --rm", spread(times.docker));
  print("limitproof, warm", spread(times.warm), ratio(median(times.warm), median(times.docker)));
  print("limitproof, no warm sandbox", spread(times.cold), ratio(median(times.cold), median(times.docker)));
}
