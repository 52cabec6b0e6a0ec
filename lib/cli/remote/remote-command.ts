import { Command } from "commander";
import { ApiError } from "../../client";
import { LimitproofError, type ErrorBody } from "../../contract";
import { reveal } from "../../reports/reveal";
import { dataOption } from "../options";
import { printJson } from "../terminal/print-json";
import { findServer, type Server } from "./find-server";

const WHICH_SERVER = `
Talks to LIMITPROOF_URL with LIMITPROOF_TOKEN. On the server's own machine, it
finds both in the data folder.`;

/** A command that is a client of a running server. */
export function remoteCommand(name: string, description: string, json?: string): Command {
  const command = new Command(name).description(description).addOption(dataOption());
  if (json) command.option("--json", `print ${json} as JSON`);
  return command.addHelpText("after", WHICH_SERVER);
}

/** The API names fields, where a command's user knows flags. */
type FlagsByField = Record<string, string>;

function inFlags(message: string, flags: FlagsByField): string {
  return message
    .replace(/^Authorization: the token is not valid/, "LIMITPROOF_TOKEN: must be a token that this server accepts")
    .replace(/(?<=^|\. |raise |set )([a-z]\w*(?:\.[\w-]+)*)(?=:|$|,)/g, (field) => {
      const known = Object.keys(flags).find((name) => `${field}.`.startsWith(`${name}.`));
      return known === undefined ? field : (flags[known] ?? field);
    });
}

interface Failure {
  exitCode?: number;
  flags?: FlagsByField;
}

/** Runs a command's work against its server, and turns what goes wrong into a line and an exit code. */
export async function withServer(
  { data, json }: { data: string; json?: boolean },
  work: (server: Server) => Promise<void>,
  { exitCode = 1, flags = {} }: Failure = {},
): Promise<void> {
  try {
    await work(findServer(data));
  } catch (error) {
    process.exitCode = exitCode;
    if (!(error instanceof ApiError || error instanceof LimitproofError)) return console.error(error);
    const message = inFlags(error.message, flags);
    if (json) printJson({ error: { code: error.code, message } } satisfies ErrorBody);
    console.error(`limitproof: ${reveal(message)}`);
  }
}

export interface RemoteFlags {
  data: string;
  json?: boolean;
}
