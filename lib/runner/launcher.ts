import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Engine, Exec } from "../engine/engine";
import { frameReader } from "../engine/frames";
import { deferred } from "../util/deferred";
import { shellScript } from "../util/shell-script";
import { WORKING_FOLDER } from "./holder";
import { oneLineWord } from "./one-line-word";
import { RunFailure } from "./run-failure";
import type { Spooled } from "./spool";

const PROGRAMS = ["python3", "python", "node", "nodejs", "sh"] as const;
/** What the launcher looks for as it starts, so that the usual run need not ask. */
export type KnownProgram = (typeof PROGRAMS)[number];

const COMMAND = ["sh", "-c", shellScript("launcher"), "sh", WORKING_FOLDER, ...PROGRAMS];
const MAX_GREETING_CHARS = 4096;
const PID_WAIT = { everyMs: 4, forMs: 2000 };

export interface Launch {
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
  private programs: string[] = [];
  private onOutput: (stream: "stdout" | "stderr", bytes: Buffer) => void = () => {};

  private constructor(readonly exec: Exec) {
    const { stream } = exec;
    stream.on(
      "data",
      frameReader((name, bytes) => this.onOutput(name === "stdout" ? name : "stderr", bytes)),
    );
    this.ended = new Promise((resolve) => stream.once("end", resolve).once("close", resolve)).then(() => {
      this.hasEnded = true;
      stream.destroy();
    });
  }

  static async start(engine: Engine, containerId: string, user: string): Promise<Launcher> {
    const launcher = new Launcher(await engine.exec(containerId, COMMAND, user));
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

  /** Its number on the engine's host, or 0. Docker can learn that a little after the process has spoken. */
  async hostPid(): Promise<number> {
    const deadline = performance.now() + PID_WAIT.forMs;
    for (;;) {
      const { Pid, Running } = await this.exec.inspect();
      if (Pid || !Running || performance.now() > deadline) return Pid;
      await sleep(PID_WAIT.everyMs);
    }
  }

  /** The path of the first of these that the image has. A standalone BusyBox gives its own sh by name alone. */
  find(names: readonly KnownProgram[]): string | undefined {
    return names.flatMap((name) => this.programs.filter((path) => `/${path}`.endsWith(`/${name}`)))[0];
  }

  release({ argv, env, stdin }: Launch, onOutput: Launcher["onOutput"]): void {
    this.onOutput = onOutput;
    const variables = Object.entries(env).map(([name, value]) => `${name}=${oneLineWord(value)}`);
    const line = `_take_input ${stdin.sizeBytes}; export ${variables.join(" ")}; exec ${argv.map(oneLineWord).join(" ")}\n`;
    const { stream } = this.exec;
    stream.write(line);
    // Piece by piece, so that input which the program is slow to read does not wait in memory.
    if (stdin.sizeBytes > 0) pipeline(stdin.chunks(), stream, { end: false }).catch(() => stream.destroy());
  }
}
