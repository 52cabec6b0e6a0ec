import type { Command } from "commander";
import { remoteCommand, withServer, type RemoteFlags } from "../remote/remote-command";
import { prepareOutput, saveArtifacts } from "../run/save-artifacts";
import { printExecution } from "../terminal/print-execution";
import { printJson } from "../terminal/print-json";

export function showCommand(): Command {
  return remoteCommand("show", "show an execution: its ending, verdicts, code and output", "the execution")
    .argument("<id>", "from ps or history")
    .option("-o, --output <DIR>", "also save the files that it made in this new folder")
    .action((id: string, flags: RemoteFlags & { output?: string }) =>
      withServer(flags, async ({ client, siteUrl }) => {
        const execution = await client.getExecution(id);
        if (flags.output !== undefined) {
          await prepareOutput(flags.output);
          await saveArtifacts(client, execution, flags.output);
        }
        if (flags.json) printJson(execution);
        else printExecution(execution, siteUrl);
      }),
    );
}
