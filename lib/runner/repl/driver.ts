import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { z } from "zod";
import {
  formatBytes,
  mimeBundleSchema,
  MIB,
  REQUEST_CAPS,
  stepErrorShape,
  type EventBody,
  type Language,
} from "../../contract";
import type { OutputListener } from "../../engine/process";
import { deferred, type Deferred } from "../../util/deferred";
import { packagePath } from "../../util/package-path";
import { shellScript } from "../../util/shell-script";
import type { Launcher } from "../launcher";
import { oneLineWord } from "../one-line-word";
import { FrameReader } from "./frames";

/** Of all the values, figures and tables of one step. */
const RESULTS = { bytes: 8 * MIB, count: 100 };
const TOO_MANY: EventBody = {
  type: "notice",
  data: {
    code: "results-omitted",
    message: `Results past ${RESULTS.count}, or past ${formatBytes(RESULTS.bytes)}, were left out. Save them as files.`,
  },
};
/** Room for a step's error when its results have used theirs. */
const MAX_ERROR_CHARS = MIB;

const messageSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("result"), bundle: mimeBundleSchema, main: z.boolean() }),
  z.object({ type: z.literal("error"), ...stepErrorShape }),
  z.object({ type: z.literal("done"), step: z.int(), exitCode: z.int(), interrupted: z.boolean() }),
]);
type Message = z.infer<typeof messageSchema>;

export interface Step {
  step: number;
  code: string;
  env: Record<string, string>;
  /** The path of a file in the sandbox. */
  stdin: string;
}

export type StepEnd = Pick<Extract<Message, { type: "done" }>, "exitCode" | "interrupted">;

interface Dialect {
  options: (mark: string) => string[];
  greeting?: (mark: string) => string;
  request: (step: Step) => string;
}

const source = (name: string): string => readFileSync(packagePath("shell", name), "utf8");
const DIALECTS: Record<Language, Dialect> = {
  python: { options: (mark) => ["-c", source("repl.py"), mark], request: JSON.stringify },
  node: { options: (mark) => ["-e", source("repl.cjs"), mark], request: JSON.stringify },
  shell: {
    options: () => ["-s"],
    greeting: (mark) => `${shellScript("repl")}\n_lp_start ${mark}\n`,
    request: ({ step, code, env, stdin }) =>
      Object.entries(env)
        .map(([name, value]) => `command export ${name}=${oneLineWord(value)}; `)
        .join("") + `_lp_step ${step} ${stdin} ${oneLineWord(code)}`,
  },
};

/** JSON.parse takes a value that is too deep for JSON.stringify, and such a result could never be stored. */
function isShallow(value: unknown, levels = REQUEST_CAPS.nesting as number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => isShallow(inner, levels - 1));
}

function parseMessage(text: string): Message | undefined {
  try {
    const message: unknown = JSON.parse(text);
    return isShallow(message) ? messageSchema.parse(message) : undefined;
  } catch {
    return undefined;
  }
}

interface Running {
  step: number;
  onOutput: OutputListener;
  onEvent: (event: EventBody) => void;
  /** The streams on which the step has not ended yet. */
  open: Set<string>;
  left: typeof RESULTS & { error: boolean; notice: boolean };
  end: Deferred<StepEnd>;
}

/** The server's side of a REPL's driver. The driver is in the program's own process, so nothing that it says is trusted. */
export class Driver {
  private readonly started = deferred();
  /** Resolves once it takes steps. */
  readonly ready = this.started.promise;
  private running: Running | null = null;
  private readonly dialect: Dialect;

  /** `onStrayOutput` gets what is printed while no step runs. */
  constructor(
    private readonly launcher: Launcher,
    { language, interpreter, env }: { language: Language; interpreter: string[]; env: Record<string, string> },
    onStrayOutput: OutputListener,
  ) {
    const mark = `m${randomBytes(12).toString("hex")}`;
    const readerOf = (stream: "stdout" | "stderr"): FrameReader =>
      new FrameReader(mark, RESULTS.bytes, {
        onOutput: (bytes) => (this.running?.open.has(stream) ? this.running.onOutput : onStrayOutput)(stream, bytes),
        onMessage: (text) => this.onMessage(stream, text),
      });
    const readers = { stdout: readerOf("stdout"), stderr: readerOf("stderr") };
    this.dialect = DIALECTS[language];
    const argv = [...interpreter, ...this.dialect.options(mark)];
    launcher.releaseDriver({ argv, env }, (stream, bytes) => readers[stream].write(bytes));
    if (this.dialect.greeting) launcher.process.stdin.write(this.dialect.greeting(mark));
  }

  /** Resolves when the driver says that the step is done, which may be never. */
  run(step: Step, listeners: Pick<Running, "onOutput" | "onEvent">): Promise<StepEnd> {
    const left = { ...RESULTS, error: true, notice: true };
    this.running = { ...listeners, step: step.step, open: new Set(["stdout", "stderr"]), left, end: deferred() };
    const { stdin } = this.launcher.process;
    if (stdin.writable) stdin.write(`${this.dialect.request(step)}\n`);
    return this.running.end.promise;
  }

  /** Stops listening for the step that did not say that it is done. */
  abandonStep(): void {
    this.running = null;
  }

  private onMessage(stream: string, text: string | null): void {
    const { running } = this;
    const message = text === null ? null : parseMessage(text);
    if (message?.type === "ready") return this.started.resolve();
    if (!running?.open.has(stream) || message === undefined) return;
    const { left, onEvent } = running;
    const chars = text?.length ?? Infinity;

    if (message?.type === "done") {
      if (message.step === running.step) running.open.delete(stream);
      if (running.open.size > 0) return;
      this.running = null;
      running.end.resolve(message);
    } else if (message?.type === "error") {
      const { type, ...data } = message;
      if (left.error && chars < MAX_ERROR_CHARS) onEvent({ type, data });
      left.error = false;
    } else if (message && left.count > 0 && chars <= left.bytes) {
      [left.count, left.bytes] = [left.count - 1, left.bytes - chars];
      onEvent({ type: "result", data: { bundle: message.bundle, main: message.main } });
    } else if (left.notice) {
      left.notice = false;
      onEvent(TOO_MANY);
    }
  }
}
