import { fix, formatBytes, messageOf, shellQuote } from "../contract";
import type { Engine, ImageRecord, PullProgress } from "../engine/engine";
import { STARTER_IMAGE } from "../images/starter-image";
import { DATA_IMAGE } from "../policy/data-profile";
import { STRICT } from "../policy/strict";
import { packagePath } from "../util/package-path";
import { RunFailure } from "./run-failure";

const PROGRESS_EVERY_MS = 500;
/** A blocked registry often says nothing, rather than refusing. */
const SILENCE_MS = 60_000;

export interface ImageWish {
  name: string;
  /** The request did not name it. */
  byDefault: boolean;
}

export interface FoundImage {
  name: string;
  image: ImageRecord;
}

const isBuiltIn = ({ name, byDefault }: ImageWish): boolean => byDefault && Object.values(STRICT.images).includes(name);

/** Null if the engine does not have it. The starter image stands in for a built-in default that is absent. */
export async function findImage(engine: Engine, wish: ImageWish): Promise<FoundImage | null> {
  for (const name of isBuiltIn(wish) ? [wish.name, STARTER_IMAGE] : [wish.name]) {
    const image = await engine.inspectImage(name);
    if (image) return { name, image };
  }
  return null;
}

export async function pullImage(
  engine: Engine,
  wish: ImageWish,
  onProgress: (summary: string) => void,
  signal: AbortSignal,
): Promise<FoundImage> {
  const { name } = wish;
  if (name === DATA_IMAGE) {
    const build = `docker build -t ${DATA_IMAGE} - < ${shellQuote(packagePath("deploy", "data.Dockerfile"))}`;
    throw new RunFailure("image-missing", `The engine does not have ${name}.`, fix("Build it once.", [build]));
  }
  try {
    await pull(engine, name, onProgress, signal);
    const image = await engine.inspectImage(name);
    if (!image) throw new Error("it was gone again after the pull");
    return { name, image };
  } catch (error) {
    const remedy = isBuiltIn(wish)
      ? fix("With no registry in reach, build a starter image from this host's own programs.", [
          "limitproof image build-local",
        ])
      : fix("Check the name. An image that needs a login must be pulled by hand.", [`docker pull ${shellQuote(name)}`]);
    throw new RunFailure(
      "image-missing",
      `The engine does not have ${name}, and could not pull it: ${messageOf(error)}`,
      remedy,
    );
  }
}

async function pull(
  engine: Engine,
  name: string,
  onProgress: (summary: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const layers = new Map<string, { current: number; total: number }>();
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), SILENCE_MS);
  let toldAt = 0;
  const note = ({ id, status, progressDetail: { current, total } = {} }: PullProgress): void => {
    timer.refresh();
    if (status === "Downloading" && id && current && total) layers.set(id, { current, total });
    if (layers.size === 0 || performance.now() - toldAt < PROGRESS_EVERY_MS) return;
    toldAt = performance.now();
    const sum = (field: "current" | "total"): string =>
      formatBytes([...layers.values()].reduce((all, layer) => all + layer[field], 0));
    onProgress(`Pulling ${name}: ${sum("current")} of ${sum("total")}`);
  };
  onProgress(`Pulling ${name}`);
  try {
    await engine.pullImage(name, note, AbortSignal.any([signal, silence.signal]));
  } catch (error) {
    throw silence.signal.aborted ? new Error(`nothing came for ${SILENCE_MS / 1000} s`) : error;
  } finally {
    clearTimeout(timer);
  }
}
