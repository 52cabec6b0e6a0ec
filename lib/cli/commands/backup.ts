import { Command } from "commander";
import { formatBytes, plural } from "../../contract";
import { dataOption } from "../options";

export function backupCommand(): Command {
  return new Command("backup")
    .description("copy the database to a new file, whether or not the server is running")
    .argument("<file>", "the copy to make")
    .addOption(dataOption())
    .action(async (file: string, { data }: { data: string }) => {
      const { backUp } = await import("../../store/back-up");
      const { executions, bytes } = await backUp(data, file);
      console.log(`Backed up ${plural(executions, "execution")} to ${file} (${formatBytes(bytes)}).`);
    });
}
