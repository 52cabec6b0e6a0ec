import type { Engine } from "../../engine/engine";
import { findBaseImage } from "../../images/base-image";
import { STARTER_IMAGE } from "../../images/starter-image";
import { STRICT } from "../../policy/strict";
import type { App } from "../../server/app";

/** The first of these that the engine has, or else a well-known image with a shell. */
export async function firstImageOf(engine: Engine, ...names: string[]): Promise<string | undefined> {
  for (const name of names) if (await engine.findImage(name)) return name;
  return findBaseImage(engine);
}

/** An image that the engine has for limitproof's own loads, with Python if possible. Without one, the default is pulled. */
export async function loadImage({ fleet, policy }: App, name: string | undefined): Promise<string | undefined> {
  const { engine } = fleet.get(name).require();
  const { images } = policy.profiles.find((profile) => profile.name === STRICT.name) ?? STRICT;
  return firstImageOf(engine, images.shell, STARTER_IMAGE);
}
