import { posix } from "node:path";
import { shellQuote } from "../contract";
import { parseShown, SHOW_FUNCTION, type Shown } from "../kernel/inside";
import { within } from "../util/within";
import type { HolderChannel } from "./holder-channel";
import type { SandboxFile } from "./sandbox-file";

export const WORKING_FOLDER = "/tmp";
const TICK_MS = 50;
/** A request can be lost when a child's exit interrupts the shell's read. */
const SHOW_MS = 5000;
/** Up to this size, the builtin printf is quicker than starting `head`. */
const PRINTED_BYTES = 2048;

const words = (list: readonly string[]): string => list.map(shellQuote).join(" ");
/** Only letters and digits stand for themselves, so no byte can mean anything to the shell or to printf. */
const escaped = (bytes: Buffer): string =>
  bytes.toString("latin1").replace(/[^A-Za-z0-9]/g, (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`);
const isProgram = ({ content }: SandboxFile): boolean => /^(#!|\x7fELF)/.test(content.toString("latin1", 0, 4));

/**
 * PID 1 of a sandbox: a shell that delivers files, reaps orphans, kills leftovers and reads kernel files. It has the
 * program's uid, so it can kill it, and another gid, so the program cannot open its streams and speak for it.
 */
export class Holder {
  private ticker: NodeJS.Timeout | undefined;
  private stopping = false;

  constructor(readonly channel: HolderChannel) {}

  async greet(): Promise<void> {
    await this.channel.ask(`trap '' INT QUIT TERM HUP PIPE; ${SHOW_FUNCTION}; echo =ready`, "ready");
  }

  /** Not while watching. */
  async show(paths: readonly string[]): Promise<Shown> {
    return parseShown(await this.channel.ask(`show ${words(paths)}; echo =shown`, "shown"));
  }

  /**
   * Names a set of files by one letter, and returns the function that reads them. The letter is a command too, so it
   * means the same whether or not the watch has ended by the time that it arrives.
   */
  prepareShow(letter: "e" | "c", paths: readonly string[]): () => Promise<Shown | null> {
    const defined = this.channel.ask(
      `${letter}() { show ${words(paths)}; echo =${letter}; }; echo =has-${letter}`,
      `has-${letter}`,
    );
    const show = async (): Promise<Shown> => {
      await defined;
      return parseShown(await this.channel.ask(letter, letter));
    };
    return async () => (await within(SHOW_MS, show()).catch(() => null)) ?? null;
  }

  /** In lock step, since `head` may read past its count. A failure ends the shell, or the payload would be commands. */
  async deliver(files: readonly SandboxFile[]): Promise<void> {
    const pathOf = ({ path }: SandboxFile): string => `${WORKING_FOLDER}/${path}`;
    const folders = new Set(files.filter(({ path }) => path.includes("/")).map((file) => posix.dirname(pathOf(file))));
    if (folders.size > 0) await this.channel.ask(`mkdir -p ${words([...folders])} || exit 1; echo =made`, "made");
    for (const file of files) {
      const target = shellQuote(pathOf(file));
      const chmod = isProgram(file) ? ` && chmod +x ${target}` : "";
      if (file.content.length <= PRINTED_BYTES) {
        await this.channel.ask(`printf '${escaped(file.content)}' >${target}${chmod} || exit 1; echo =got`, "got");
        continue;
      }
      const command = `head -c ${file.content.length} >${target}`;
      const got = this.channel.expect("got");
      await this.channel.ask(`echo =send; ${command}${chmod} || exit 1; echo =got`, "send");
      this.channel.write(file.content);
      await got;
    }
  }

  /** Resolves once it is watching. `swept` then resolves when the program has ended and all else has been killed. */
  async watch(pid: number): Promise<{ swept: Promise<unknown> }> {
    const swept = this.channel.expect("swept");
    // The trap wakes the read so that orphans are reaped at once. It is off during a show, whose reads it would cut short.
    const step = `case $x in '') ;; e|c) trap - CHLD; $x; trap k=1 CHLD;; *) break;; esac`;
    const loop = `while k=; x=; read -r x || [ "$k" ]; do jobs; ${step}; [ -d /proc/${pid} ] || break; done`;
    const sweep = "trap - CHLD; kill -9 -1 2>/dev/null; echo =swept";
    await this.channel.ask(`trap k=1 CHLD; echo =watching; ${loop}; ${sweep}`, "watching");
    this.ticker = setInterval(() => this.tick(), TICK_MS);
    const stopTicking = (): void => clearInterval(this.ticker);
    swept.then(stopTicking, stopTicking);
    return { swept };
  }

  /** Makes it look now. Both lines are harmless once the watch has ended: one is empty, the other a comment. */
  tick(): void {
    this.channel.write(this.stopping ? "#\n" : "\n");
  }

  stop(): void {
    this.stopping = true;
    this.tick();
  }
}
