import { Command } from "commander";
import type { Repl } from "../../contract";
import { remoteCommand, withServer, type RemoteFlags } from "../remote/remote-command";
import { localTime } from "../terminal/local-time";
import { printJson } from "../terminal/print-json";
import { printTable, type Cell } from "../terminal/print-table";

function row({ name, caller, language, workspace, steps, busy, expiresAt }: Repl): Cell[] {
  return [name, caller, language, workspace ?? "", String(steps), busy ? "busy" : "idle", localTime(expiresAt)];
}

export function replCommand(): Command {
  const list = remoteCommand("list", "list the REPLs that have a living interpreter", "the list")
    .alias("ls")
    .action((flags: RemoteFlags) =>
      withServer(flags, async ({ client }) => {
        const items = await client.listRepls();
        if (flags.json) printJson({ items });
        else printTable(["NAME", "CALLER", "LANGUAGE", "WORKSPACE", "STEPS", "STATE", "EXPIRES"], items.map(row));
      }),
    );
  const remove = remoteCommand("delete", "end a REPL, and drop its variables")
    .alias("rm")
    .argument("<name>")
    .option("--caller <TOKEN>", "for an admin: the name of the token that it belongs to")
    .action((name: string, flags: RemoteFlags & { caller?: string }) =>
      withServer(flags, ({ client }) => client.deleteRepl(name, { caller: flags.caller }), {
        flags: { caller: "--caller" },
      }),
    );
  return new Command("repl")
    .description("manage the interpreters that run --repl keeps")
    .addCommand(list)
    .addCommand(remove);
}
