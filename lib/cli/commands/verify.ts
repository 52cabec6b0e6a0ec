import { createReadStream } from "node:fs";
import { Command } from "commander";
import { LimitproofError, type ErrorBody } from "../../contract";
import { revealLine } from "../../reports/reveal";
import { systemReason } from "../../util/on-file";
import { printJson } from "../terminal/print-json";

const EXIT = { mismatch: 1, unreadable: 2 };

function explain(error: unknown): string {
  if (error instanceof LimitproofError) return error.message;
  const reason = systemReason(error);
  if (reason === undefined) throw error;
  return `cannot be read: ${reason}`;
}

export function verifyCommand(): Command {
  return new Command("verify")
    .description("judge the evidence in an export again, with no server or engine")
    .argument("<file>", "a JSON Lines export or an execution's JSON; - reads standard input")
    .option("--key <KEY>", "fail unless this key signed all of it; Settings shows the server's")
    .option("--json", "print the result as JSON")
    .addHelpText("after", "\nExits 0 if all is consistent, 1 if something is not, and 2 if the file cannot be read.")
    .action(async (file: string, { json, key }: { json?: true; key?: string }) => {
      const { verify } = await import("../../reports/verify/verify");
      const { describeVerification } = await import("../../reports/verify/describe-verification");
      try {
        const result = await verify(file === "-" ? process.stdin : createReadStream(file), key?.trim());
        if (json) printJson(result);
        else console.log(describeVerification(result));
        if (!result.consistent) process.exitCode = EXIT.mismatch;
      } catch (error) {
        const message = revealLine(`${file === "-" ? "standard input" : file}: ${explain(error)}`, 1000);
        if (json) printJson({ error: { code: "invalid-request", message } } satisfies ErrorBody);
        console.error(`limitproof: ${message}`);
        process.exitCode = EXIT.unreadable;
      }
    });
}
