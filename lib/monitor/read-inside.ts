import { LimitproofError, MIB, messageOf } from "../contract";
import type { Engine } from "../engine/engine";
import type { CgroupVersion } from "../kernel/counters";
import { InsideFiles, parseShown, SHOW_FUNCTION } from "../kernel/inside";
import type { RawEvidence } from "../kernel/source";
import { within } from "../util/timeout";

const ANSWER_MS = 30_000;

/** Reads the kernel files of someone else's container with that container's own `sh`. */
export async function readInside(
  engine: Engine,
  containerId: string,
  version: CgroupVersion,
  trustCgroups: boolean,
): Promise<RawEvidence[]> {
  const files = new InsideFiles(version, 1, trustCgroups);
  try {
    const shell = await engine.exec(containerId, [
      "sh",
      "-c",
      `${SHOW_FUNCTION}; show "$@"`,
      "sh",
      ...files.evidencePaths,
    ]);
    let text = "";
    shell.read((_stream, bytes) => (text.length < MIB ? (text += bytes.toString("latin1")) : shell.close()));
    await within(ANSWER_MS, shell.closed);
    shell.close();
    const lines = text.trimEnd().split("\n");
    if (lines.at(-1) !== ".") throw new Error(lines[0]?.trim().slice(0, 200) || "it gave no answer");
    return files.evidence(parseShown(lines));
  } catch (error) {
    const message = `The container needs a working sh to be read from inside: ${messageOf(error)}`;
    throw new LimitproofError("engine-error", message);
  }
}
