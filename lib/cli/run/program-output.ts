import type { OutputData } from "../../contract";
import { reveal } from "../../reports/reveal";

/** Passes a program's output on: exact bytes to a pipe or a file, and to a terminal text that cannot drive it. */
export class ProgramOutput {
  private midLine = false;

  /** Resolves once it is written, so that a slow reader costs no memory. */
  write({ stream: name, text, base64 }: OutputData): Promise<unknown> {
    const stream = process[name];
    if (stream.isTTY || name === "stderr") this.midLine = !text.endsWith("\n");
    // A bare return only redraws the program's own line, as progress bars do.
    const chunk = stream.isTTY
      ? text.split("\r").map(reveal).join("\r")
      : base64
        ? Buffer.from(base64, "base64")
        : text;
    return new Promise((written) => stream.write(chunk, written));
  }

  /** So that what limitproof says next starts a line. */
  endLine(): void {
    if (this.midLine) process.stderr.write("\n");
    this.midLine = false;
  }
}
