import { messageOf } from "../../lib/contract";
import type { DockerApi } from "../../lib/docker/api";
import { pull, pullRemedy } from "../../lib/docker/pull";
import { buildStarterImage, STARTER_IMAGE } from "../../lib/images/starter-image";
import { STRICT } from "../../lib/policy/strict";
import { installPrograms } from "../setup/install-programs";

/** Someone is waiting, and the server tries again later. */
const SILENCE_MS = 30_000;

/** Leaves the engine with images that Run can use: the default ones, or on Linux the starter until those can be had. */
export async function ensureImages(engine: DockerApi, platform = process.platform): Promise<void> {
  for (const name of new Set(Object.values(STRICT.images))) {
    if (await engine.inspectImage(name)) continue;
    console.log(`Pulling ${name}.`);
    try {
      await pull(engine, name, { silenceMs: SILENCE_MS });
    } catch (error) {
      const { summary, commands } = pullRemedy(name, messageOf(error), false);
      console.log(
        [`Could not pull it: ${messageOf(error)}`, summary, ...commands.map((line) => `  ${line}`)].join("\n"),
      );
      if (platform === "linux") await ensureStarter(engine);
      return;
    }
  }
}

async function ensureStarter(engine: DockerApi): Promise<void> {
  if (!(await engine.inspectImage(STARTER_IMAGE))) {
    await installPrograms(["python3"]);
    console.log(`Building ${STARTER_IMAGE} from this host's own programs.`);
    const { contents, warnings } = await buildStarterImage(engine);
    console.log([`Built ${STARTER_IMAGE}, with ${contents}.`, ...warnings].join("\n"));
  }
  console.log(`Code runs in ${STARTER_IMAGE} until the default images can be pulled, which limitproof keeps trying.`);
}
