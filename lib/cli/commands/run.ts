import { InvalidArgumentError, Option, type Command } from "commander";
import { parseDuration } from "../../config/duration";
import { languageSchema, limitsWith } from "../../contract";
import { collect } from "../options";
import type { Server } from "../remote/find-server";
import { remoteCommand, withServer, type RemoteFlags } from "../remote/remote-command";
import { attendRun } from "../run/attend-run";
import { buildRequest, REQUEST_FLAGS, type RequestFlags } from "../run/build-request";
import { EXIT_CODES, exitCodeOf, FAILED } from "../run/exit-code";
import { printEnding } from "../run/print-ending";
import { prepareOutput, saveArtifacts } from "../run/save-artifacts";
import { printJson } from "../terminal/print-json";
import { limitOption, UNLIMITED } from "../run/limit-flags";

interface RunFlags extends RemoteFlags, RequestFlags {
  output?: string;
  detach?: boolean;
}

const EXAMPLES = `
Examples:
  limitproof run job.py --memory 128m --cpus 0.25
  echo 'print(6 * 7)' | limitproof run -
  limitproof run plot.py --profile data --file sales.csv --output out`;

function duration(text: string): number {
  // Bare seconds, as `timeout` and `docker stop` take them.
  const ms = parseDuration(text) ?? parseDuration(`${text}s`);
  if (ms === null) throw new InvalidArgumentError("Use a duration such as 500ms, 10s or 2m.");
  return ms;
}

export function runCommand(): Command {
  const command = remoteCommand(
    "run",
    "run code in a verified sandbox, and stream its output",
    "the finished execution",
  )
    .argument("[file]", "the program; - reads it from standard input")
    .option("-d, --detach", "print the execution's id and return at once")
    .addOption(new Option("-o, --output <DIR>", "save the files that it makes in this new folder").conflicts("detach"))
    .optionsGroup("Program:")
    .option("-c, --code <CODE>", "the program itself, instead of a file")
    .option("--command <LINE>", "a line for sh, instead of a file")
    .addOption(
      new Option("--language <NAME>", "by default from the file's name or #! line, or else python").choices(
        languageSchema.options,
      ),
    )
    .option("-i, --interactive", "send standard input even from a terminal; a pipe or a file is always sent")
    .option("-e, --env <NAME[=VALUE]>", "set a variable; a bare name takes this shell's value", collect)
    .option("-f, --file <[NAME=]PATH>", "put a file or a folder in the working folder", collect)
    .option("--workspace <NAME>", "keep the working folder's files for the next run of this name")
    .option("--repl <NAME>", "run the code as the next step of this REPL, with its variables")
    .option("-l, --label <NAME[=VALUE]>", "label the execution, to find it in history", collect)
    .optionsGroup(`Sandbox (an admin lifts a limit with "${UNLIMITED}"):`)
    .option("--profile <NAME>", "the limits to start from; strict by default")
    .option("--image <IMAGE>", "instead of the profile's")
    .option("--engine <NAME>", "instead of the default one");
  for (const name of limitsWith("flag")) command.addOption(limitOption(name));
  return command
    .option("--timeout <DURATION>", "such as 10s", duration)
    .option("--allow-unenforced <LIMITS>", "run even if these are not enforced, such as cpu,pids", collect)
    .addHelpText("after", `${EXAMPLES}\n${EXIT_CODES}`)
    .exitOverride(({ exitCode }) => process.exit(exitCode && FAILED))
    .action((file: string | undefined, flags: RunFlags) =>
      withServer(flags, (server) => run(server, file, flags), { exitCode: FAILED, flags: REQUEST_FLAGS }),
    );
}

async function run({ client, siteUrl }: Server, file: string | undefined, flags: RunFlags): Promise<void> {
  const { output, json, detach } = flags;
  const request = await buildRequest(file, flags);
  if (detach) {
    const accepted = await client.run({ ...request, wait: false });
    return json ? printJson(accepted) : console.log(accepted.id);
  }
  if (output !== undefined) await prepareOutput(output);
  const { execution, stoppedWith } = await attendRun(client, request, !json);
  if (output !== undefined) await saveArtifacts(client, execution, output);
  if (json) printJson(execution);
  else if (process.stdout.errored === null) printEnding(execution, siteUrl, output !== undefined);
  process.exitCode = stoppedWith ?? exitCodeOf(execution);
}
