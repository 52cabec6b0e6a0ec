import { Command, Option } from "commander";
import { scopeSchema, type IssuedToken, type Scope, type Token } from "../../contract";
import { remoteCommand, withServer, type RemoteFlags } from "../remote/remote-command";
import { localTime } from "../terminal/local-time";
import { printJson } from "../terminal/print-json";
import { printTable, type Cell } from "../terminal/print-table";

/** Only the secret goes to stdout, so that a shell can capture it. */
function printIssued(token: IssuedToken, { json }: RemoteFlags): void {
  if (json) return printJson(token);
  console.log(token.secret);
  console.error(`That is the secret of ${token.name}, with the ${token.scope} scope. It is not shown again.`);
}

function row({ name, scope, createdAt, lastUsedAt, revokedAt, revokedBy }: Token): Cell[] {
  const state: Cell = revokedAt ? { text: `revoked ${localTime(revokedAt)} by ${revokedBy}`, style: "dim" } : "active";
  return [name, scope, localTime(createdAt), lastUsedAt ? localTime(lastUsedAt) : "never", state];
}

export function tokenCommand(): Command {
  const scope = new Option(
    "--scope <SCOPE>",
    "metrics reads /metrics alone; read sees everything; run runs code and sees its own; admin does all",
  );
  const create = remoteCommand("create", "make a token, and print its secret once", "the token")
    .argument("<name>", "what history and the policy call it")
    .addOption(scope.choices(scopeSchema.options).makeOptionMandatory())
    .action((name: string, flags: RemoteFlags & { scope: Scope }) =>
      withServer(flags, async ({ client }) =>
        printIssued(await client.createToken({ name, scope: flags.scope }), flags),
      ),
    );
  const list = remoteCommand("list", "list tokens, revoked ones included", "the list")
    .alias("ls")
    .action((flags: RemoteFlags) =>
      withServer(flags, async ({ client }) => {
        const items = await client.listTokens();
        if (flags.json) printJson({ items });
        else printTable(["NAME", "SCOPE", "CREATED", "LAST USED", "STATE"], items.map(row));
      }),
    );
  const rotate = remoteCommand(
    "rotate",
    "replace a token's secret; it keeps its executions and workspaces",
    "the token",
  )
    .argument("<name>")
    .action((name: string, flags: RemoteFlags) =>
      withServer(flags, async ({ client }) => printIssued(await client.rotateToken(name), flags)),
    );
  const revoke = remoteCommand("revoke", "end a token for good, and kill what it is running", "the token")
    .argument("<name>")
    .action((name: string, flags: RemoteFlags) =>
      withServer(flags, async ({ client }) => {
        const token = await client.revokeToken(name);
        if (flags.json) printJson(token);
        else console.log(`Revoked ${token.name}.`);
      }),
    );
  const command = new Command("token").description("manage named tokens");
  for (const each of [create, list, rotate, revoke]) command.addCommand(each);
  return command;
}
