import { posix } from "node:path";
import { shellQuote } from "../contract";
import { WORKING_FOLDER } from "../engine/sandbox";
import { parseShown, type Shown } from "../kernel/inside";
import { shellScript } from "../util/shell-script";
import { within } from "../util/timeout";
import type { HolderChannel } from "./holder-channel";
import { oneLineWord } from "./one-line-word";
import { isProgram, type SandboxFile } from "./sandbox-file";

const SOURCE = `${shellScript("show")}\n${shellScript("holder")}`;
const TICK_MS = 50;
const RENEW_MS = 1000;
export const UNHEARD_MS = 15_000;
/** A request can be lost when a child's exit interrupts the shell's read. */
const SHOW_MS = 5000;
/** Up to this size, the builtin printf is quicker than starting `head`. */
const PRINTED_BYTES = 2048;
/** The holder's clock starts before the program does, and a server that is awake should be the one to stop it. */
const DEADLINE_GRACE_MS = 250;
/** The unit of the holder's clock. */
const CLOCK_MS = 10;

/** The one-letter requests of `answer` in holder.sh. */
const LETTERS = { look: "", evidence: "e", counters: "c", stop: "s", interrupt: "i", renew: "r", quit: "q" } as const;

/** How the holder's watch ended. */
export interface Sweep {
  /** The program was still running at its deadline, and the holder killed it with no word from the server. */
  expired: boolean;
  /** When the holder saw the end, by its own clock. */
  afterMs: number;
  /** The processes that outlived a program which ended by itself. */
  leftovers: number;
  /** The host forbids the holder its signals, so the program runs on until its container is removed. */
  survived: boolean;
}

const words = (list: readonly string[]): string => list.map(oneLineWord).join(" ");
const inFolder = (path: string): string => oneLineWord(`${WORKING_FOLDER}/${path}`);
/** Leaves no byte that means anything to the shell or to printf, for which a leading "-" is an option. */
const escaped = (bytes: Buffer): string =>
  bytes
    .toString("latin1")
    .replace(/[^ -~]|['\\%]|^-/g, (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`);

function parseSweep(lines: readonly string[]): Sweep {
  const [ending, clock, leftovers, fate] = (lines.at(-1) ?? "").split(" ");
  return {
    expired: ending === "expired",
    afterMs: Number(clock) * CLOCK_MS,
    leftovers: Number(leftovers) || 0,
    survived: fate === "survived",
  };
}

/** The server's side of shell/holder.sh, which is PID 1 of a sandbox. */
export class Holder {
  private stopping = false;

  constructor(readonly channel: HolderChannel) {}

  async greet(): Promise<void> {
    await this.channel.ask(`holder_source=${shellQuote(SOURCE)}; eval "$holder_source"; start`, "ready");
  }

  /** Reads kernel files. Do not call it during a watch, when the shell takes only one-letter requests. */
  async show(paths: readonly string[]): Promise<Shown> {
    return parseShown(await this.channel.ask(`show_files ${words(paths)}`, "shown"));
  }

  /** The path at which the image has a program, by its name or its path. Like `show`, it is not for a watch. */
  async find(program: string): Promise<string | undefined> {
    return (await this.channel.ask(`find_program ${oneLineWord(program)}`, "found"))[0];
  }

  /** Names the files that `showPrepared` reads. No path may have a space. */
  prepareShows(paths: Record<"evidence" | "counters", readonly string[]>): void {
    this.channel.write(`set_paths ${words([paths.evidence.join(" "), paths.counters.join(" ")])}\n`);
  }

  /** Reads the files that `prepareShows` named, during a watch too. Null if no answer comes. */
  async showPrepared(which: "evidence" | "counters"): Promise<Shown | null> {
    const answer = this.channel.ask(LETTERS[which], LETTERS[which]).then(parseShown);
    return (await within(SHOW_MS, answer).catch(() => null)) ?? null;
  }

  async deliver(files: readonly SandboxFile[]): Promise<void> {
    const pathOf = ({ path }: SandboxFile): string => `${WORKING_FOLDER}/${path}`;
    const folders = new Set(files.filter(({ path }) => path.includes("/")).map((file) => posix.dirname(pathOf(file))));
    if (folders.size > 0) await this.channel.ask(`make_folders ${words([...folders])}`, "made");
    for (const file of files) {
      const target = words([pathOf(file), isProgram(file.content) ? "executable" : "plain"]);
      if (file.content.length <= PRINTED_BYTES) {
        await this.channel.ask(`print_file ${target} '${escaped(file.content)}'`, "got");
        continue;
      }
      const got = this.channel.expect("got");
      await this.channel.ask(`receive_file ${target} ${file.content.length}`, "send");
      this.channel.write(file.content);
      await got;
    }
  }

  async makePipe(path: string): Promise<void> {
    await this.channel.ask(`make_pipe ${inFolder(path)}`, "made");
  }

  /** Resolves once another process has opened the pipe, which then loses its name. */
  async holdPipe(path: string): Promise<void> {
    await this.channel.ask(`hold_pipe ${inFolder(path)}`, "held");
  }

  /**
   * Resolves once the holder is watching the program. `swept` then resolves when the program has ended and all else has
   * been killed. With `piped`, it first sends that file down the pipe that it holds, which releases the code.
   */
  watch(pid: number, timeoutMs: number, piped: string | null = null): Promise<{ swept: Promise<Sweep> }> {
    return this.startWatch(pid, timeoutMs + DEADLINE_GRACE_MS, () => this.tick(), TICK_MS, piped);
  }

  /** The same for a REPL, which has no one deadline. The holder ends it soon after it last heard from the server. */
  watchWhileHeard(pid: number): Promise<{ swept: Promise<Sweep> }> {
    const renew = (): void => this.channel.write(`${this.stopping ? LETTERS.stop : LETTERS.renew}\n`);
    return this.startWatch(pid, UNHEARD_MS, renew, RENEW_MS);
  }

  /** Sends SIGINT to the program and its children. A request can be lost, so repeat it until it has its effect. */
  interrupt(): void {
    this.channel.write(`${LETTERS.interrupt}\n`);
  }

  /** Ends whatever the program has left running. */
  killAll(): void {
    this.channel.write("kill_all\n");
  }

  /** Has the holder check at once whether the program has ended. This is harmless after the watch. */
  tick(): void {
    this.channel.write(`${this.stopping ? LETTERS.stop : LETTERS.look}\n`);
  }

  stop(): void {
    this.stopping = true;
    this.tick();
  }

  /** Ends the shell, and so the sandbox. */
  quit(): void {
    this.channel.write(`${LETTERS.quit}\n`);
  }

  private async startWatch(
    pid: number,
    ms: number,
    tick: () => void,
    everyMs: number,
    piped: string | null = null,
  ): Promise<{ swept: Promise<Sweep> }> {
    const swept = this.channel.expect("swept").then(parseSweep);
    swept.catch(() => {});
    await this.channel.ask(
      `watch_program ${pid} ${Math.ceil(ms / CLOCK_MS)} ${piped ? inFolder(piped) : ""}`,
      "watching",
    );
    const ticker = setInterval(tick, everyMs);
    const stopTicking = (): void => clearInterval(ticker);
    swept.then(stopTicking, stopTicking);
    return { swept };
  }
}
