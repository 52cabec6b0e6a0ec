import { setTimeout as sleep } from "node:timers/promises";
import { removeStartedContainers, TEST_IMAGE } from "../../e2e/lab/engines";
import { median, print } from "./figures";
import { residentMb } from "./meters";
import { screen } from "./screen";
import { inParallel, LIMIT_FLAGS, withServer, type Stage } from "./stage";
import { addViewer } from "./viewer";

const CONTAINERS = 200;
const MINUTES = 60;
const MINUTES_A_ROW = 10;
/** Often enough to catch both ends of the swing between two garbage collections. */
const READINGS_A_MINUTE = 12;

/** The server's resident memory over an hour of watching, with one viewer. */
export async function memory({ engine, scaled }: Stage): Promise<void> {
  await inParallel(scaled(CONTAINERS), 4, () => engine.run(...LIMIT_FLAGS, TEST_IMAGE, "sleep", "7200"));
  await withServer({ engines: { engine } }, async (server) => {
    const readFor = async (minutes: number): Promise<string> => {
      const readings: number[] = [];
      while (readings.length < minutes * READINGS_A_MINUTE) {
        await sleep(scaled(60_000 / READINGS_A_MINUTE));
        readings.push(residentMb(server.process.pid));
      }
      return `median ${median(readings).toFixed(0)} MB, most ${Math.max(...readings).toFixed(0)} MB`;
    };
    addViewer(server);
    print("the first minute, before any page", await readFor(1));
    await screen(server, 1000);
    for (let minute = 0; minute < MINUTES; minute += MINUTES_A_ROW) {
      print(`with pages, minutes ${minute} to ${minute + MINUTES_A_ROW}`, await readFor(MINUTES_A_ROW));
    }
    const watched = (await server.client.listSandboxes()).length;
    if (watched < scaled(CONTAINERS)) throw new Error(`Only ${watched} containers were still being watched.`);
  });
  await removeStartedContainers();
}
