import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { TEST_IMAGE, type LabEngine } from "./engines";

/** The test image after a shell line and some Dockerfile lines. It is removed after the test. */
export async function derivedImage(
  engine: LabEngine,
  line: string,
  changes: string[],
  tag = `limitproof-test/${randomUUID()}`,
) {
  const id = await engine.run("--network", "none", TEST_IMAGE, "sh", "-c", line);
  await engine.docker("wait", id);
  await engine.docker("commit", ...changes.flatMap((change) => ["--change", change]), id, tag);
  await engine.docker("rm", id);
  onTestFinished(() => engine.docker("rmi", "--force", tag).then(() => {}));
  return tag;
}
