import { messageOf } from "../../lib/contract";
import type { Engine } from "../../lib/engine/engine";
import { buildStarterImage, STARTER_IMAGE } from "../../lib/images/starter-image";
import { installPrograms } from "../setup/install-programs";

const DEFAULT_IMAGES = ["python:3.12-alpine", "node:22-alpine"];
/** For a registry's first word. A blocked one often says nothing, rather than refusing. */
const REGISTRY_TIMEOUT_MS = 8000;

/** Leaves the engine with images that Run can use: the default ones, or else the starter. */
export async function ensureImages(engine: Engine): Promise<void> {
  if (await engine.inspectImage(STARTER_IMAGE)) return;
  try {
    for (const name of DEFAULT_IMAGES) if (!(await engine.inspectImage(name))) await pull(engine, name);
  } catch (error) {
    console.log(`No registry could supply it: ${messageOf(error)}`);
    await installPrograms(["python3"]);
    console.log(`Building ${STARTER_IMAGE} from this host's own programs instead.`);
    const { contents, warnings } = await buildStarterImage(engine);
    console.log([`Built ${STARTER_IMAGE}, with ${contents}.`, ...warnings].join("\n"));
  }
}

async function pull(engine: Engine, name: string): Promise<void> {
  console.log(`Pulling ${name}.`);
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), REGISTRY_TIMEOUT_MS);
  try {
    await engine.pullImage(name, () => clearTimeout(timer), silence.signal);
  } catch (error) {
    throw silence.signal.aborted ? new Error(`no answer within ${REGISTRY_TIMEOUT_MS / 1000} s`) : error;
  } finally {
    clearTimeout(timer);
  }
}
