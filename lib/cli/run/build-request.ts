import { createReadStream } from "node:fs";
import { LimitproofError, type ExecutionRequest, type Language, type LimitName } from "../../contract";
import { decodeCode, languageOf } from "./decode-code";
import { LIMIT_FLAGS, limitsFromFlags } from "./limit-flags";
import { readCapped } from "./read-capped";
import { encoded, readFiles } from "./read-files";
import { readStdin } from "./read-stdin";

export interface RequestFlags {
  code?: string;
  command?: string;
  language?: Language;
  interactive?: boolean;
  env?: string[];
  file?: string[];
  workspace?: string;
  repl?: string;
  label?: string[];
  profile?: string;
  image?: string;
  engine?: string;
  timeout?: number;
  allowUnenforced?: string[];
}

export const REQUEST_FLAGS = {
  ...LIMIT_FLAGS,
  timeoutMs: "--timeout",
  allowUnenforced: "--allow-unenforced",
  files: "--file",
  labels: "--label",
  ...Object.fromEntries(
    ["env", "workspace", "repl", "language", "command", "profile", "image", "engine"].map((name) => [
      name,
      `--${name}`,
    ]),
  ),
};

const invalid = (message: string): LimitproofError => new LimitproofError("invalid-request", message);

/** NAME=VALUE, or a bare NAME, whose value `bare` gives. */
function pairs(flag: string, given: string[] = [], bare: (name: string) => string): Record<string, string> {
  const values = new Map<string, string>();
  for (const pair of given) {
    const at = pair.indexOf("=");
    const [name, value] = at === -1 ? [pair, bare(pair)] : [pair.slice(0, at), pair.slice(at + 1)];
    if ((values.get(name) ?? value) !== value)
      throw invalid(`${flag}: ${name} is given twice, with different values; keep one`);
    values.set(name, value);
  }
  return Object.fromEntries(values);
}

function inherited(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw invalid(`--env: ${name} is not set here; write ${name}=VALUE`);
  return value;
}

async function program(file: string | undefined, flags: RequestFlags): Promise<ExecutionRequest> {
  const { code, command, language } = flags;
  // Code that says nothing of its language leaves that to its REPL.
  const languageFor = (name: string, text: string): Language | undefined =>
    language ??
    (flags.repl !== undefined && name === "" && !text.startsWith("#!") ? undefined : languageOf(name, text));
  const given = [file, code, command].filter((source) => source !== undefined).length;
  if (given > 1) throw invalid("Give one of FILE, --code and --command");
  if (given === 0 && process.stdin.isTTY) throw invalid("Name a file, or try: limitproof run --code 'print(1)'");
  if (given === 0 || file === "-") {
    const text = decodeCode("standard input", await readCapped("standard input", process.stdin));
    if (given === 0 && text === "") throw invalid("Standard input held no code; name a file, or pass --code");
    return { code: text, language: languageFor("", text) };
  }
  const text = file === undefined ? code : decodeCode(file, await readCapped(file, createReadStream(file)));
  const { content: stdin, encoding: stdinEncoding } = encoded(await readStdin(flags.interactive ?? false));
  return { code: text, command, language: languageFor(file ?? "", text ?? ""), stdin, stdinEncoding };
}

export async function buildRequest(file: string | undefined, flags: RequestFlags): Promise<ExecutionRequest> {
  const { workspace, repl, profile, image, engine, timeout: timeoutMs } = flags;
  return {
    env: pairs("--env", flags.env, inherited),
    labels: pairs("--label", flags.label, () => ""),
    files: await readFiles(flags.file ?? []),
    ...(await program(file, flags)),
    ...{ workspace, repl, profile, image, engine, timeoutMs },
    limits: limitsFromFlags(flags),
    allowUnenforced: flags.allowUnenforced?.flatMap((names) => names.split(",")) as LimitName[] | undefined,
  };
}
