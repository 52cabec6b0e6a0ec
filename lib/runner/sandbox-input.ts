import type { Recording } from "../store/recording";
import { checkCommand, type Finder } from "./interpreter";
import type { ProgramCommand } from "./launcher";
import { pathsClash, scratchShortage, type PreparedRequest } from "./prepare-request";
import { environmentFor, programFor } from "./program";
import { RunFailure } from "../engine/run-failure";
import { fileInfo, type SandboxFile } from "./sandbox-file";
import type { WorkspaceTurn } from "./workspace-turn";

/** All that goes into a sandbox. */
export interface SandboxInput {
  /** The code's own file among them. */
  files: SandboxFile[];
  code: SandboxFile | null;
  launch: ProgramCommand;
}

/** The request's files go over those of its workspace, and the record then lists them all. */
export async function sandboxInput(
  prepared: PreparedRequest,
  recording: Recording,
  turn: WorkspaceTurn | null,
  finder: Finder,
): Promise<SandboxInput> {
  const { request } = recording.execution;
  const { image } = request;
  const { language, env, input } = prepared;
  const code = (await input.code?.read())?.toString();
  const sent = await Promise.all(
    input.files.map(async ({ path, content }) => ({ path, content: await content.read() })),
  );
  const carried = turn?.files.filter(({ path }) => !sent.some((file) => pathsClash(path, file.path))) ?? [];
  const inputs = [...carried, ...sent];
  if (turn) recording.resolveRequest({ files: inputs.map(fileInfo) });

  const program = code === undefined ? null : await programFor({ language, code, image }, inputs, finder);
  if (!program) await checkCommand({ command: request.command ?? [], image }, inputs, finder);
  const files = program ? [program.file, ...inputs] : inputs;
  const sizes = files.map(({ content }) => content.length);
  const shortage = scratchShortage(sizes, request.limits.tmpfs);
  if (shortage) throw new RunFailure("scratch-full", `With the workspace's, ${shortage}.`);

  const argv = program?.argv ?? request.command ?? [];
  const launch = { argv, env: environmentFor(request.limits, env), stdin: input.stdin };
  return { files, code: program?.file ?? null, launch };
}
