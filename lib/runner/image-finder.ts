import { fix, messageOf, shellQuote, STARTER_IMAGE, type Cause, type Language, type Runtime } from "../contract";
import type { Engine, PullOptions } from "../engine/engine";
import { RunFailure } from "../engine/run-failure";
import type { Image } from "../engine/sandbox";
import { DATA_IMAGE } from "../policy/data-profile";
import { STRICT } from "../policy/strict";
import { BackgroundTasks } from "../util/background-tasks";
import type { Logger } from "../util/logger";
import { packagePath } from "../util/package-path";

export interface ImageRequest {
  name: string;
  /** The request did not name it. */
  byDefault: boolean;
}

export interface FoundImage {
  name: string;
  image: Image;
  /** Why this is not the image that was asked for. */
  notice?: Cause;
}

const isBuiltIn = ({ name, byDefault }: ImageRequest): boolean =>
  byDefault && Object.values(STRICT.images).includes(name);

/** Gets the images for one connection's executions. */
export class ImageFinder {
  private readonly pulls: BackgroundTasks;

  constructor(
    private readonly engine: Pick<Engine, "findImage" | "pullImage" | "pullRemedy">,
    log: Logger,
  ) {
    this.pulls = new BackgroundTasks((image, problem) => log.info({ image, problem }, "cannot pull an image"));
  }

  /** Null if the engine does not have it. The starter image stands in for a built-in default only until that is pulled. */
  async find(request: ImageRequest): Promise<FoundImage | null> {
    const { name } = request;
    const image = await this.engine.findImage(name);
    if (image) return { name, image };
    const starter = isBuiltIn(request) && (await this.engine.findImage(STARTER_IMAGE));
    if (!starter) return null;

    const problem = this.pulls.start(name, () => this.engine.pullImage(name));
    const state = problem ? `could not be pulled, and will be tried again: ${problem}` : "is being pulled.";
    const message = `This ran in ${STARTER_IMAGE}, which has the host's own programs, because ${name} ${state}`;
    return { name: STARTER_IMAGE, image: starter, notice: { code: "starter-image", message } };
  }

  /**
   * What a profile's image would be for a language now, without pulling anything. Null if it could not run: it has to
   * be built, or the starter image stands in and lacks the language.
   */
  async preview(name: string, language: Language): Promise<Pick<Runtime, "image" | "version"> | null> {
    const own = await this.engine.findImage(name);
    const starter = !own && isBuiltIn({ name, byDefault: true }) ? await this.engine.findImage(STARTER_IMAGE) : null;
    // Docker Hub's images name their versions so, and the starter image follows them.
    const prefix = `${language.toUpperCase()}_VERSION=`;
    const version = (own ?? starter)?.env?.find((variable) => variable.startsWith(prefix))?.slice(prefix.length);
    if ((!own && name === DATA_IMAGE) || version === "") return null;
    return { image: starter ? STARTER_IMAGE : name, version: version ?? null };
  }

  async pull(request: ImageRequest, options: PullOptions): Promise<FoundImage> {
    const { name } = request;
    if (name === DATA_IMAGE) {
      const build = `docker build -t ${DATA_IMAGE} - < ${shellQuote(packagePath("deploy", "data.Dockerfile"))}`;
      throw new RunFailure("image-missing", `The engine does not have ${name}.`, fix("Build it once.", [build]));
    }
    try {
      await this.engine.pullImage(name, options);
      const image = await this.engine.findImage(name);
      if (!image) throw new Error("it was gone again after the pull");
      return { name, image };
    } catch (error) {
      const message = `The engine does not have ${name}, and could not pull it: ${messageOf(error)}`;
      throw new RunFailure(
        "image-missing",
        message,
        this.engine.pullRemedy(name, messageOf(error), isBuiltIn(request)),
      );
    }
  }
}
