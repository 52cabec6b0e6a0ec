import { pipeline } from "node:stream/promises";
import type { OutputListener, Process } from "../engine/process";
import type { StartedSandbox } from "../engine/sandbox";
import { deferred } from "../util/deferred";
import { shellScript } from "../util/shell-script";
import { WORKING_FOLDER } from "../engine/sandbox";
import { oneLineWord } from "./one-line-word";
import { RunFailure } from "../engine/run-failure";
import type { Spooled } from "../util/spool";

const PROGRAMS = ["python3", "python", "node", "nodejs", "sh"] as const;
/** What the launcher looks for as it starts, so that the usual run need not ask. */
export type KnownProgram = (typeof PROGRAMS)[number];

const COMMAND = ["sh", "-c", shellScript("launcher"), "sh", WORKING_FOLDER, ...PROGRAMS];
const MAX_GREETING_CHARS = 4096;

export interface ProgramCommand {
  argv: string[];
  env: Record<string, string>;
  stdin: Spooled;
}

/** The server's side of shell/launcher.sh, which waits in the sandbox to become the program. */
export class Launcher {
  /** Resolves when its output has ended. */
  readonly ended: Promise<void>;
  hasEnded = false;
  /** Its number inside the sandbox. */
  pid = 0;
  /** The file for whose content it is waiting, if it has already become the interpreter. */
  waitsFor: string | null = null;
  private programs: string[] = [];
  private readonly heldBack: Parameters<OutputListener>[] = [];
  private onOutput: OutputListener = () => {};

  private constructor(readonly process: Process) {
    process.read((stream, bytes) => this.onOutput(stream, bytes));
    this.ended = process.closed.then(() => void (this.hasEnded = true));
  }

  static async start(sandbox: StartedSandbox): Promise<Launcher> {
    const launcher = new Launcher(await sandbox.exec(COMMAND));
    const greeted = deferred<RegExpExecArray>();
    let greeting = "";
    launcher.onOutput = (_stream, bytes) => {
      greeting = (greeting + bytes.toString()).slice(-MAX_GREETING_CHARS);
      const match = /^=(\d+)\n/m.exec(greeting);
      if (match) greeted.resolve(match);
    };
    const match = await Promise.race([greeted.promise, launcher.ended]);
    if (!match)
      throw new RunFailure("sandbox-failed", `No process could be started in the sandbox. ${greeting}`.trim());
    launcher.pid = Number(match[1]);
    launcher.programs = greeting.split("\n");
    return launcher;
  }

  /** The path of the first of these that the image has. A standalone BusyBox gives its own sh by name alone. */
  find(names: readonly KnownProgram[]): string | undefined {
    return names.flatMap((name) => this.programs.filter((path) => `/${path}`.endsWith(`/${name}`)))[0];
  }

  /** What the interpreter says as it starts is held back, since it belongs to the program's output. */
  startAhead(command: Omit<ProgramCommand, "stdin">, path: string): void {
    this.waitsFor = path;
    this.become("_take_input 0", command, (...said) => {
      this.heldBack.push(said);
      this.process.setPaused(true);
    });
  }

  /** One that was started ahead only has its output heard from here on. The holder gives it its code. */
  release({ argv, env, stdin }: ProgramCommand, onOutput: OutputListener): void {
    if (this.waitsFor !== null) {
      this.onOutput = onOutput;
      for (const said of this.heldBack.splice(0)) onOutput(...said);
      return this.process.setPaused(false);
    }
    this.become(`_take_input ${stdin.sizeBytes}`, { argv, env }, onOutput);
    const stream = this.process.stdin;
    // Piece by piece, so that input which the program is slow to read does not wait in memory.
    if (stdin.sizeBytes > 0) pipeline(stdin.chunks(), stream, { end: false }).catch(() => this.process.close());
  }

  /** A REPL's driver keeps the connection, and gets copies of its three streams as the descriptors 7, 8 and 9. */
  releaseDriver(command: Omit<ProgramCommand, "stdin">, onOutput: OutputListener): void {
    this.become("exec 7<&0 8>&1 9>&2", command, onOutput);
  }

  private become(first: string, { argv, env }: Omit<ProgramCommand, "stdin">, onOutput: OutputListener): void {
    this.onOutput = onOutput;
    const variables = Object.entries(env).map(([name, value]) => `${name}=${oneLineWord(value)}`);
    this.process.stdin.write(`${first}; export ${variables.join(" ")}; exec ${argv.map(oneLineWord).join(" ")}\n`);
  }
}
