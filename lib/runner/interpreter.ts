import { posix } from "node:path";
import { fix, type Language } from "../contract";
import { WORKING_FOLDER } from "../engine/sandbox";
import type { Holder } from "./holder";
import type { KnownProgram, Launcher } from "./launcher";
import { RunFailure } from "../engine/run-failure";

/** The two shells of a sandbox, which know the programs of its image. */
export interface Finder {
  launcher: Pick<Launcher, "find">;
  holder: Pick<Holder, "find">;
}

const INTERPRETERS: Record<Language, KnownProgram[]> = {
  python: ["python3", "python"],
  node: ["node", "nodejs"],
  shell: ["sh"],
};
/** The kernel reads no more of a "#!" line. */
const SHEBANG_CHARS = 256;

/** The program that a script's "#!" line names, by itself or through env, and the options for it. */
export function parseShebang(script: string): { program: string; options: string[] } | null {
  const [first, ...rest] = /^#!(.*)/.exec(script.slice(0, SHEBANG_CHARS))?.[1]?.match(/\S+/g) ?? [];
  if (first === undefined) return null;
  const named = rest.findIndex((word) => !/^-|=/.test(word));
  const [program = first, ...after] =
    posix.basename(first) === "env" && named !== -1 ? rest.slice(named) : [first, ...rest];
  return { program, options: after[0]?.startsWith("-") ? after : [] };
}

function notInImage(image: string, program: string, script: string): RunFailure {
  return new RunFailure(
    "no-interpreter",
    `The image ${image} has no ${program}, which the first line of ${script} names.`,
    fix("Name an image that has it, or write the script for #!/bin/sh."),
  );
}

/** The arguments that run a file of code. A shell script gets the interpreter that it names, or does not run. */
export async function interpreterFor(
  { language, code, image }: { language: Language; code: string; image: string },
  { launcher, holder }: Finder,
): Promise<string[]> {
  const { program = "sh", options = [] } = (language === "shell" && parseShebang(code)) || {};
  const name = posix.basename(program);
  if (name !== "sh") {
    // Images differ in where they keep a program, as in /bin/bash and /usr/local/bin/bash.
    const path = (await holder.find(program)) ?? (await holder.find(name));
    if (!path) throw notInImage(image, name, "the script");
    return [path, ...options];
  }
  const path = launcher.find(INTERPRETERS[language]);
  if (path) return [path, ...options];
  const remedy = fix("Name an image that has it, or choose another language.");
  throw new RunFailure("no-interpreter", `The image ${image} has no ${INTERPRETERS[language][0]} on its PATH.`, remedy);
}

/** When a command is one of the files, and its interpreter is missing, the shell would say that the file is. */
export async function checkCommand(
  { command: [name = ""], image }: { command: readonly string[]; image: string },
  startOf: (path: string) => Promise<Buffer | undefined> | Buffer | undefined,
  { holder }: Finder,
): Promise<void> {
  const wanted = name.includes("/") ? posix.relative(WORKING_FOLDER, posix.resolve(WORKING_FOLDER, name)) : null;
  const script = wanted === null ? undefined : await startOf(wanted);
  const program = script && parseShebang(script.toString("utf8", 0, SHEBANG_CHARS))?.program;
  // env names a missing program by itself, and one in the working folder has not been delivered yet.
  if (!program?.startsWith("/") || program.startsWith(`${WORKING_FOLDER}/`)) return;
  if (!(await holder.find(program))) throw notInImage(image, program, name);
}
