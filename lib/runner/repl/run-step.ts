import type { Ending } from "../../monitor/ending";
import { keepFolder } from "../folder/keep-folder";
import { contentsFrom, sentEntries } from "../folder/sent-files";
import { noteWaivers, unmetLimits } from "../refusal";
import type { RunContext } from "../run-context";
import type { ReplSandbox } from "./repl-sandbox";
import { superviseStep } from "./supervise-step";

const STDIN_PATH = "/dev/shm/.limitproof-stdin";

/** Takes a living REPL's verdicts again, and records them for this step. It is lost if a required one does not hold. */
export async function verifyRepl({ recording }: RunContext, repl: ReplSandbox): Promise<void> {
  const { live, first } = repl;
  if (!(await live.verifyAfresh())) repl.lostBecause ??= "Its limits could no longer be read.";
  const unmet = unmetLimits(live.verdicts, first.request, ["not-enforced", "unverified"]);
  if (unmet) repl.lostBecause ??= unmet.cause.message;
  if (repl.lostBecause) return;
  const { host, engineFacts, sandboxId, containerId, containerName, imageId } = first;
  const { image, room } = first.request;
  recording.resolveRequest({ image, limits: live.limits, ...(room && { room }) });
  recording.place({ host, engineFacts, sandboxId, containerId, containerName, imageId, verdicts: live.verdicts });
  noteWaivers(recording);
}

/** Brings in the step's own files, and whatever has changed in its workspace since the REPL last saw it. */
export async function deliverStep({ prepared: { input }, turn }: RunContext, repl: ReplSandbox): Promise<void> {
  const { folder } = repl;
  if (turn) {
    await folder.update(repl.synced, turn.entries, turn.contentsOf);
    repl.synced = turn.stored;
  } else {
    const { entries, contents } = await sentEntries(input.files);
    await folder.write(entries, contentsFrom(contents));
  }
  if (input.stdin.sizeBytes > 0) await folder.saveAs(STDIN_PATH, input.stdin);
}

/** Runs a step whose files are in, and keeps those that it changes. */
export async function runStep(context: RunContext, repl: ReplSandbox): Promise<Ending> {
  const { recording, prepared, turn, policy, spoolFolder } = context;
  const { code, stdin } = prepared.input;
  using _traffic = await repl.egress?.begin(recording);
  const step = {
    step: repl.steps + 1,
    code: code?.read().toString() ?? "",
    // The first step's are in the interpreter's own environment, where they have been joined with limitproof's.
    env: recording.execution.id === repl.first.id ? {} : prepared.env,
    stdin: stdin.sizeBytes > 0 ? STDIN_PATH : "/dev/null",
  };
  const ending = await superviseStep(context, repl, step);
  // An interpreter that has answered an interrupt goes on with the files as they are, so the workspace does too.
  const cutShort = repl.lostBecause !== null && ending.outcome !== "exited";
  const options = {
    recording,
    folder: repl.folder,
    turn,
    cutShort,
    codePath: null,
    caps: policy.artifacts,
    spoolFolder,
  };
  repl.synced = (await keepFolder(options)) ?? repl.synced;
  return ending;
}
