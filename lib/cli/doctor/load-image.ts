import { findBaseImage } from "../../host/base-image";
import { STARTER_IMAGE } from "../../images/starter-image";
import { STRICT } from "../../policy/strict";
import type { App } from "../../server/app";

/** An image that the engine has for limitproof's own loads, with Python if possible. Without one, the default is pulled. */
export async function loadImage({ fleet, policy }: App, name: string | undefined): Promise<string | undefined> {
  const { engine } = fleet.get(name).require().session;
  const { images } = policy.profiles.find((profile) => profile.name === STRICT.name) ?? STRICT;
  return (await engine.inspectImage(images.shell)) ? images.shell : findBaseImage(engine, STARTER_IMAGE);
}
