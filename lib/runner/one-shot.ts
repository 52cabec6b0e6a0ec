import { limitsWithoutRoom, MIB } from "../contract";
import type { Ending } from "../monitor/ending";
import { withFiles, type FolderEntries } from "../store/folder-entry";
import { collectAfter } from "../util/collect-garbage";
import { Spooled } from "../util/spool";
import { keepFolder } from "./folder/keep-folder";
import { withRoom } from "./folder/room";
import { contentsFrom, sentEntries } from "./folder/sent-files";
import { isWorthStaging, stage, stagedIn } from "./folder/staging";
import { checkCommand } from "./interpreter";
import { keepFiles } from "./keep-files";
import type { PreparedSandbox } from "./prepared-sandbox";
import { environmentFor, programFor } from "./program";
import type { RunContext } from "./run-context";
import { fileInfo, type SandboxFile } from "./sandbox-file";
import { supervise } from "./supervise";
import type { WorkspaceTurn } from "./workspace-turn";

/** Files of more than this go in and out of only a few sandboxes at a time, since they pass through memory. */
const LARGE_FILES_BYTES = MIB;
/** Enough for a "#!" line. */
const START_BYTES = 256;

/** The program, once it and its files are in a sandbox. */
interface Delivery {
  argv: string[];
  /** Records what it left in its folder, and gives its ending with any cause that shows there. */
  keep: (ending: Ending) => Promise<Ending>;
}

/** Runs one program in a sandbox of its own. */
export async function runOnce(context: RunContext): Promise<Ending> {
  const { recording, stopper, prepared, turn } = context;
  const { sandbox, unmet } = await context.newSandbox();
  if (unmet) return { outcome: "refused", ...unmet };
  try {
    const { limits } = recording.execution.request;
    const delivery = await stopper.unlessStopped(
      turn ? withWorkspace(context, sandbox, turn) : alone(context, sandbox),
    );
    await using egress = await stopper.unlessStopped(context.gateway.open(sandbox, limits.network));
    const env = environmentFor(limits, egress?.environment(prepared.env) ?? prepared.env);
    context.lease.markUsed();
    using _traffic = await egress?.begin(recording);
    return await delivery.keep(
      await supervise(context, sandbox, { argv: delivery.argv, env, stdin: prepared.input.stdin }),
    );
  } finally {
    // A program that had to be stopped is answered for only once it is certainly gone.
    if (stopper.reason) await sandbox.remove();
  }
}

/** The code as a file under a name that is free, or else the command, once it is known that the image can run it. */
async function programOf(
  { prepared: { language, input }, recording }: RunContext,
  sandbox: PreparedSandbox,
  paths: Iterable<string>,
  startOf: (path: string) => Promise<Buffer | undefined> | Buffer | undefined,
): Promise<{ file: SandboxFile | null; argv: string[] }> {
  const { image, command } = recording.execution.request;
  if (input.code) return programFor({ language, code: input.code.read().toString(), image }, paths, sandbox);
  await checkCommand({ command: command ?? [], image }, startOf, sandbox);
  return { file: null, argv: command ?? [] };
}

/** With no workspace, the holder's own builtins move the files, so the image needs no tools. */
async function alone(context: RunContext, sandbox: PreparedSandbox): Promise<Delivery> {
  const { prepared, recording, policy } = context;
  using _transfer = await takeTransfer(context);
  const sent = prepared.input.files.map(({ path, content }) => ({ path, content: content.read() }));
  const paths = sent.map(({ path }) => path);
  const { file, argv } = await programOf(context, sandbox, paths, (path) => sent[paths.indexOf(path)]?.content);
  const files = [...(file ? [file] : []), ...sent.splice(0)];
  await sandbox.holder.deliver(files);
  // Only this is kept, so that the contents are out of memory while the program runs.
  const delivered = files.splice(0).map(fileInfo);
  return {
    argv,
    async keep(ending) {
      using _transfer = await takeTransfer(context);
      const cause = await keepFiles(recording, sandbox, delivered, policy.artifacts);
      return { ...ending, cause: ending.cause ?? cause };
    },
  };
}

async function withWorkspace(context: RunContext, sandbox: PreparedSandbox, turn: WorkspaceTurn): Promise<Delivery> {
  const { recording, policy, spoolFolder } = context;
  const startOf = async (path: string): Promise<Buffer | undefined> => {
    const entry = turn.entries.get(path);
    for await (const [, chunks] of turn.contentsOf(entry?.type === "file" ? [entry] : [])) {
      for await (const chunk of chunks) return chunk.subarray(0, START_BYTES);
    }
    return undefined;
  };
  const { file, argv } = await programOf(context, sandbox, turn.entries.keys(), startOf);
  const code = await sentEntries(file ? [{ path: file.path, content: Spooled.of(file.content) }] : []);
  await stage(
    sandbox,
    withFiles(turn.entries, code.entries),
    contentsFrom(code.contents, turn.contentsOf),
    spoolFolder,
  );
  return {
    argv,
    async keep(ending) {
      sandbox.holder.killAll();
      const { folder } = stagedIn(sandbox, spoolFolder);
      const [cutShort, codePath] = [ending.outcome !== "exited", file?.path ?? null];
      const saved = await keepFolder({
        recording,
        folder,
        turn,
        cutShort,
        codePath,
        caps: policy.artifacts,
        spoolFolder,
      });
      stageNext(context, turn, saved ?? turn.stored);
      return ending;
    },
  };
}

function stageNext(
  { recording, prepared, policy, lease, spoolFolder }: RunContext,
  { storedContentsOf }: WorkspaceTurn,
  entries: FolderEntries,
): void {
  if (!isWorthStaging(entries)) return;
  const asked = limitsWithoutRoom(recording.execution.request);
  const fill = (next: PreparedSandbox): Promise<void> => stage(next, entries, storedContentsOf, spoolFolder);
  try {
    lease.stageNext(withRoom(asked, entries, prepared.sizesFolder, policy).limits, fill);
  } catch {
    // The workspace has outgrown a ceiling, which its next step is told.
  }
}

async function takeTransfer({ prepared, place }: RunContext): Promise<Disposable | null> {
  const bytes = prepared.input.files.reduce((sum, { content }) => sum + content.sizeBytes, 0);
  if (bytes <= LARGE_FILES_BYTES) return null;
  const turn = await place.takeTransfer();
  return {
    [Symbol.dispose]: () =>
      void setImmediate(() => {
        collectAfter(bytes);
        turn[Symbol.dispose]();
      }),
  };
}
