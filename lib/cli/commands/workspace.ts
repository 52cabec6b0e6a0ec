import { Command } from "commander";
import { formatBytes, type Workspace, type WorkspaceFile } from "../../contract";
import { inWorkspace } from "../../present/models/paths";
import { remoteCommand, withServer, type RemoteFlags } from "../remote/remote-command";
import { localTime } from "../terminal/local-time";
import { printJson } from "../terminal/print-json";
import { printTable, type Cell } from "../terminal/print-table";

function row({ name, caller, fileCount, sizeBytes, expiresAt }: Workspace): Cell[] {
  return [name, caller, String(fileCount), formatBytes(sizeBytes), localTime(expiresAt)];
}

function fileRow({ path, type, mode, sizeBytes, modifiedAt, target }: WorkspaceFile): Cell[] {
  const name = { file: path, folder: `${path}/`, link: `${path} -> ${target}` }[type];
  return [mode, type === "file" ? formatBytes(sizeBytes) : "", localTime(modifiedAt), name];
}

export function workspaceCommand(): Command {
  const list = remoteCommand("list", "list workspaces, most recently used first", "the list")
    .alias("ls")
    .action((flags: RemoteFlags) =>
      withServer(flags, async ({ client }) => {
        const items = await client.listWorkspaces();
        if (flags.json) printJson({ items });
        else printTable(["NAME", "CALLER", "FILES", "SIZE", "EXPIRES"], items.map(row));
      }),
    );
  const files = remoteCommand("files", "list what a workspace holds", "the list")
    .argument("<name>")
    .argument("[folder]", "only what is in this folder")
    .option("--caller <TOKEN>", "the name of the token that it belongs to, if that is another")
    .action((name: string, under: string | undefined, flags: RemoteFlags & { caller?: string }) =>
      withServer(flags, async ({ client }) => {
        const items = await client.listFiles(name, {
          caller: flags.caller,
          under: inWorkspace(under ?? "") || undefined,
        });
        if (flags.json) printJson({ items });
        else printTable(["MODE", "SIZE", "MODIFIED", "PATH"], items.map(fileRow));
      }),
    );
  const remove = remoteCommand("delete", "delete a workspace and its files")
    .alias("rm")
    .argument("<name>")
    .option("--caller <TOKEN>", "for an admin: the name of the token that it belongs to")
    .action((name: string, flags: RemoteFlags & { caller?: string }) =>
      withServer(flags, ({ client }) => client.deleteWorkspace(name, { caller: flags.caller }), {
        flags: { caller: "--caller" },
      }),
    );
  return new Command("workspace")
    .description("manage the files kept between runs")
    .addCommand(list)
    .addCommand(files)
    .addCommand(remove);
}
