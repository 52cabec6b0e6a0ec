import { LimitproofError, MIB, messageOf } from "../contract";
import { frameReader } from "../engine/frames";
import { InsideFiles, isPlainRuntime, parseShown, SHOW_FUNCTION } from "../kernel/inside";
import { within } from "../util/within";
import type { WatchedSandbox } from "./watched-sandbox";

const ANSWER_MS = 30_000;
/** Nothing reads the files again by itself, so what was read must not stand as a pass for ever. */
const STANDS_FOR_MS = 10 * 60_000;

const lapses = new WeakMap<WatchedSandbox, NodeJS.Timeout>();

async function show(sandbox: WatchedSandbox, paths: string[]): Promise<string[]> {
  const command = ["sh", "-c", `${SHOW_FUNCTION}; show "$@"`, "sh", ...paths];
  const { stream } = await sandbox.parts.session.engine.exec(sandbox.containerId, command);
  let text = "";
  const read = frameReader((_stream, bytes) => (text += bytes.toString("latin1")));
  stream.on("data", (chunk: Buffer) => (text.length < MIB ? read(chunk) : stream.destroy()));
  await within(ANSWER_MS, new Promise((resolve) => stream.once("close", resolve).once("end", resolve)));
  stream.destroy();
  const lines = text.trimEnd().split("\n");
  if (lines.at(-1) !== ".") throw new Error(lines[0]?.trim().slice(0, 200) || "it gave no answer");
  return lines;
}

/** Runs `sh` once in an observed container to read its kernel files. Only an admin's request leads here. */
export async function verifyInside(sandbox: WatchedSandbox, by: string): Promise<void> {
  const { session, recording, verifier, kernel } = sandbox.parts;
  if (recording.execution.kind === "managed") return sandbox.verify();

  const { cgroupVersion, cgroupDriver } = session.facts;
  const trustCgroups =
    !kernel && cgroupDriver !== "none" && isPlainRuntime(recording.execution.request.runtime ?? undefined);
  const files = new InsideFiles(cgroupVersion, 1, trustCgroups);
  const lines = await show(sandbox, files.evidencePaths).catch((error: unknown) => {
    throw new LimitproofError(
      "engine-error",
      `The container needs a working sh to be read from inside: ${messageOf(error)}`,
    );
  });

  recording.addEvent({ type: "notice", data: { code: "verified-inside", message: `${by} verified it from inside.` } });
  // What the host shows wins, since a container's own sh can say anything.
  const found = files.evidence(parseShown(lines)).filter(({ key }) => !verifier.hasFromKernel(key));
  verifier.set("inside", found);
  clearTimeout(lapses.get(sandbox));
  lapses.set(sandbox, setTimeout(() => verifier.set("inside", []), STANDS_FOR_MS).unref());
  await sandbox.verify();
}
