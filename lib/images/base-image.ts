/** A probe's `sh` is believed, so it comes from a well-known base image and never from just any. Best first. */
const BASE_IMAGES = [
  /^(docker\.io\/library\/)?(busybox|alpine|python|node|debian|ubuntu):/,
  /^(localhost\/|docker\.io\/)?(library\/)?limitproof[\w/-]*:/,
  /\/(busybox|alpine|python|node|debian|ubuntu):/,
];

/** A well-known image with a shell that the engine already has. */
export async function findBaseImage(engine: { listImages(): Promise<string[]> }): Promise<string | undefined> {
  const tags = (await engine.listImages()).sort();
  return BASE_IMAGES.flatMap((pattern) => tags.filter((tag) => pattern.test(tag)))[0];
}
