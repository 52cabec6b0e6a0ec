import { Command } from "commander";
import { formatBytes, type Workspace } from "../../contract";
import { remoteCommand, withServer, type RemoteFlags } from "../remote/remote-command";
import { localTime } from "../terminal/local-time";
import { printJson } from "../terminal/print-json";
import { printTable, type Cell } from "../terminal/print-table";

function row({ name, caller, fileCount, sizeBytes, expiresAt }: Workspace): Cell[] {
  return [name, caller, String(fileCount), formatBytes(sizeBytes), localTime(expiresAt)];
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
  const remove = remoteCommand("delete", "delete a workspace and its files")
    .alias("rm")
    .argument("<name>")
    .option("--caller <TOKEN>", "for an admin: the name of the token that it belongs to")
    .action((name: string, flags: RemoteFlags & { caller?: string }) =>
      withServer(flags, ({ client }) => client.deleteWorkspace(name, { caller: flags.caller }), {
        flags: { caller: "--caller" },
      }),
    );
  return new Command("workspace").description("manage the files kept between runs").addCommand(list).addCommand(remove);
}
