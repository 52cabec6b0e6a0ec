import type { Engine } from "../engine/engine";

/** A probe's `sh` is believed, so it comes from a well-known base image and never from just any. Best first. */
const BASE_IMAGES = [
  /^(docker\.io\/library\/)?(busybox|alpine|python|node|debian|ubuntu):/,
  /^(localhost\/|docker\.io\/)?(library\/)?limitproof[\w/-]*:/,
  /\/(busybox|alpine|python|node|debian|ubuntu):/,
];

/** An image with a shell that the engine already has: `preferred`, or else a well-known one. */
export async function findBaseImage(engine: Engine, preferred?: string): Promise<string | undefined> {
  if (preferred && (await engine.inspectImage(preferred))) return preferred;
  const tags = (await engine.listImageTags()).sort();
  return BASE_IMAGES.flatMap((pattern) => tags.filter((tag) => pattern.test(tag)))[0];
}
