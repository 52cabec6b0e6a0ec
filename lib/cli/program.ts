import { Command } from "commander";
import { VERSION } from "../util/version";
import { backupCommand } from "./commands/backup";
import { demoCommand } from "./commands/demo";
import { doctorCommand } from "./commands/doctor";
import { imageCommand } from "./commands/image";
import { serveCommand } from "./commands/serve";
import { verifyCommand } from "./commands/verify";

export function createProgram(): Command {
  const program = new Command("limitproof")
    .description("Run unread code in Docker sandboxes, and prove that the kernel enforces each limit.")
    .version(VERSION);
  const commands = [serveCommand(), doctorCommand(), demoCommand(), imageCommand(), backupCommand(), verifyCommand()];
  for (const command of commands) program.addCommand(command);
  return program;
}
