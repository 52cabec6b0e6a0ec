import { fix, messageOf, shellQuote, type Cause } from "../contract";
import type { Engine, ImageRecord } from "../engine/engine";
import { compileBytecode, compiledName, isCompiledFrom } from "../images/bytecode";
import { pull, pullRemedy } from "../images/pull";
import { STARTER_IMAGE } from "../images/starter-image";
import type { Session } from "../monitor/session";
import { DATA_IMAGE } from "../policy/data-profile";
import { STRICT } from "../policy/strict";
import type { Logger } from "../util/logger";
import { packagePath } from "../util/package-path";
import { RunFailure } from "./run-failure";

/** How long a failed pull or compilation in the background is left before a run starts it again. */
const RETRY_MS = 10 * 60_000;

export interface ImageDeps {
  session: Session;
  log: Logger;
}

export interface ImageWish {
  name: string;
  /** The request did not name it. */
  byDefault: boolean;
}

export interface FoundImage {
  name: string;
  image: ImageRecord;
  /** Why this is not the image that was wished for. */
  notice?: Cause;
}

interface Attempt {
  /** Null while it is under way. */
  failure: { at: number; problem: string } | null;
}

/** By connection, and then by the image that is being got. */
const attempts = new WeakMap<Engine, Map<string, Attempt>>();

const isBuiltIn = ({ name, byDefault }: ImageWish): boolean => byDefault && Object.values(STRICT.images).includes(name);

/** Starts to get an image that no run waits for, unless that is under way or has lately failed. */
function inBackground({ session, log }: ImageDeps, image: string, get: () => Promise<void>): Attempt {
  const known = attempts.get(session.engine) ?? new Map<string, Attempt>();
  attempts.set(session.engine, known);
  const last = known.get(image);
  if (last && (!last.failure || performance.now() - last.failure.at < RETRY_MS)) return last;

  const attempt: Attempt = { failure: null };
  known.set(image, attempt);
  get().then(
    () => known.delete(image),
    (error: unknown) => {
      attempt.failure = { at: performance.now(), problem: messageOf(error) };
      if (!session.signal.aborted) log.info({ image, problem: messageOf(error) }, "cannot get an image");
    },
  );
  return attempt;
}

/** The image by that name, or its copy with Python's bytecode once that has been made. */
async function findNamed(deps: ImageDeps, name: string): Promise<FoundImage | null> {
  const { engine, labels } = deps.session;
  const tag = compiledName(name);
  const [image, copy] = await Promise.all([engine.inspectImage(name), tag === null ? null : engine.inspectImage(tag)]);
  if (!image) return null;
  if (copy && isCompiledFrom(copy, image)) return { name, image: copy };
  if (tag) inBackground(deps, tag, () => compileBytecode(engine, image, tag, labels));
  return { name, image };
}

/** Null if the engine does not have it. The starter image stands in for a built-in default only until that is pulled. */
export async function findImage(deps: ImageDeps, wish: ImageWish): Promise<FoundImage | null> {
  const { engine } = deps.session;
  const found = await findNamed(deps, wish.name);
  const starter = !found && isBuiltIn(wish) && (await engine.inspectImage(STARTER_IMAGE));
  if (!starter) return found;

  const { failure } = inBackground(deps, wish.name, () => pull(engine, wish.name));
  const state = failure ? `could not be pulled, and will be tried again: ${failure.problem}` : "is being pulled.";
  const message = `This ran in ${STARTER_IMAGE}, which has the host's own programs, because ${wish.name} ${state}`;
  return { name: STARTER_IMAGE, image: starter, notice: { code: "starter-image", message } };
}

export async function pullImage(
  deps: ImageDeps,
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
    await pull(deps.session.engine, name, { onProgress, signal });
    const found = await findNamed(deps, name);
    if (!found) throw new Error("it was gone again after the pull");
    return found;
  } catch (error) {
    const message = `The engine does not have ${name}, and could not pull it: ${messageOf(error)}`;
    throw new RunFailure("image-missing", message, pullRemedy(name, messageOf(error), isBuiltIn(wish)));
  }
}
