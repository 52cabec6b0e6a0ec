import { statSync } from "node:fs";
import { basename, join, posix, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { ApiError } from "../../client";
import { LimitproofError } from "../../contract";
import { bodyOf, copyIn, copyOut, describeCopied, type CopyOptions } from "../../copy/copy";
import { inWorkspace } from "../../present/models/paths";
import { reveal } from "../../reports/reveal";
import { remoteCommand, withServer, type RemoteFlags } from "../remote/remote-command";

const EXAMPLES = `
Examples:
  limitproof cp sales.csv analysis:
  limitproof cp ./project/. analysis:src
  limitproof cp analysis:report.pdf .
  limitproof cp analysis:log.txt -`;

/** NAME:PATH. On Windows, one letter is a drive. */
function remoteOf(argument: string): { workspace: string; path: string } | null {
  const [, workspace, path = ""] = /^([A-Za-z0-9][\w.-]*):(.*)$/s.exec(argument) ?? [];
  return workspace === undefined || (process.platform === "win32" && workspace.length === 1)
    ? null
    : { workspace, path };
}

/** As with cp, "folder/." means what is in the folder. */
const meansContents = (path: string): boolean => /(^|[/\\])\.$/.test(path);

async function isRemoteFolder({ client, workspace, caller }: CopyOptions, path: string): Promise<boolean> {
  const found = await client.listFiles(workspace, { caller, under: path, depth: 1 }).catch((error: unknown) => {
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  });
  return found !== null && found[0]?.path !== path;
}

async function upload(options: CopyOptions, source: string, written: string): Promise<string> {
  const { client, workspace, caller } = options;
  const path = inWorkspace(written);
  if (source === "-") {
    const { sizeBytes } = await client.putFile(workspace, path, bodyOf(process.stdin), { caller });
    return describeCopied({ files: 1, bytes: sizeBytes, skipped: [] }, `${workspace}:${path}`);
  }
  const into =
    !meansContents(source) && (path === "" || written.endsWith("/") || (await isRemoteFolder(options, path)));
  const target = into ? posix.join(path, basename(resolve(source))) : path;
  return describeCopied(await copyIn(options, source, target), `${workspace}:${target}`);
}

async function download(options: CopyOptions, written: string, target: string, force: boolean): Promise<string | null> {
  const { client, workspace, caller } = options;
  const path = inWorkspace(written);
  if (target === "-") {
    if (process.stdout.isTTY)
      throw new LimitproofError("invalid-request", "A file's bytes could drive this terminal; pipe them, as into less");
    await pipeline(
      (await client.getFile(workspace, path, { caller })).body as unknown as AsyncIterable<Uint8Array>,
      process.stdout,
    );
    return null;
  }
  const isFolder = /[/\\]$/.test(target) || statSync(target, { throwIfNoEntry: false })?.isDirectory();
  const to = isFolder && !meansContents(written) ? join(target, posix.basename(path)) : target;
  return describeCopied(await copyOut(options, path, to, force), to);
}

export function cpCommand(): Command {
  return remoteCommand("cp", "copy files of any size into or out of a workspace")
    .argument("<source>", "a local file or folder, WORKSPACE:PATH, or - for standard input")
    .argument("<target>", "WORKSPACE:PATH, a local path, or - for standard output")
    .option("-f, --force", "overwrite local files")
    .option("--caller <TOKEN>", "the name of the token that the workspace belongs to, if that is another")
    .addHelpText("after", EXAMPLES)
    .action((source: string, target: string, flags: RemoteFlags & { caller?: string; force?: boolean }) =>
      withServer(
        flags,
        async ({ client }) => {
          const [from, to] = [remoteOf(source), remoteOf(target)];
          const remote = from ?? to;
          if (!remote || (from && to)) {
            throw new LimitproofError(
              "invalid-request",
              "Write one of the two as WORKSPACE:PATH. Start a local name that has a colon with ./",
            );
          }
          const options = { client, workspace: remote.workspace, caller: flags.caller };
          const done = await (from
            ? download(options, from.path, target, flags.force ?? false)
            : upload(options, source, remote.path));
          if (done) console.error(reveal(done));
        },
        { flags: { caller: "--caller" } },
      ),
    );
}
