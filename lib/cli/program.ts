import { Command } from "commander";
import { VERSION } from "../util/version";
import { backupCommand } from "./commands/backup";
import { checkCommand } from "./commands/check";
import { cpCommand } from "./commands/cp";
import { demoCommand } from "./commands/demo";
import { doctorCommand } from "./commands/doctor";
import { exportCommand } from "./commands/export";
import { historyCommand } from "./commands/history";
import { imageCommand } from "./commands/image";
import { linkCommand } from "./commands/link";
import { mcpCommand } from "./commands/mcp";
import { pruneCommand } from "./commands/prune";
import { psCommand } from "./commands/ps";
import { replCommand } from "./commands/repl";
import { runCommand } from "./commands/run";
import { serveCommand } from "./commands/serve";
import { showCommand } from "./commands/show";
import { tokenCommand } from "./commands/token";
import { verifyCommand } from "./commands/verify";
import { workspaceCommand } from "./commands/workspace";
import { refuseRepeats } from "./options";

export function createProgram(): Command {
  const program = new Command("limitproof")
    .description("Run unread code in Docker sandboxes, and prove that the kernel enforces each limit.")
    .version(VERSION);
  const commands = [
    serveCommand(),
    runCommand(),
    psCommand(),
    checkCommand(),
    historyCommand(),
    showCommand(),
    exportCommand(),
    linkCommand(),
    mcpCommand(),
    tokenCommand(),
    workspaceCommand(),
    cpCommand(),
    replCommand(),
    doctorCommand(),
    demoCommand(),
    imageCommand(),
    backupCommand(),
    pruneCommand(),
    verifyCommand(),
  ];
  for (const command of commands) program.addCommand(command);
  refuseRepeats(program);
  return program;
}
