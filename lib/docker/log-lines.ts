import type { LogLine } from "../engine/container";
import { frameReader } from "./frames";

const LONGEST_LINE_BYTES = 4096;
const NEWLINE = 0x0a;

function toLine(stream: LogLine["stream"], bytes: Buffer): LogLine[] {
  const [, time = "", rest = ""] = /^(\S+) ?(.*?)\r?$/s.exec(bytes.toString()) ?? [];
  const at = Date.parse(time);
  const text = bytes.length < LONGEST_LINE_BYTES ? rest : `${rest}…`;
  return Number.isNaN(at) ? [] : [{ at: new Date(at).toISOString(), stream, text }];
}

/** Splits a log that has a time before each line. Its bytes are framed unless the container has a TTY. */
export async function* logLines(chunks: AsyncIterable<Buffer>, tty: boolean): AsyncIterable<LogLine> {
  const lines: LogLine[] = [];
  const begun = { stdout: Buffer.alloc(0), stderr: Buffer.alloc(0) };
  const add = (stream: LogLine["stream"], bytes: Buffer): void => {
    for (let start = 0; start < bytes.length;) {
      const end = bytes.indexOf(NEWLINE, start);
      const part = bytes.subarray(start, end === -1 ? undefined : end);
      const line = Buffer.concat([begun[stream], part.subarray(0, LONGEST_LINE_BYTES - begun[stream].length)]);
      if (end !== -1) lines.push(...toLine(stream, line));
      begun[stream] = end === -1 ? line : Buffer.alloc(0);
      start += part.length + 1;
    }
  };
  const read = tty
    ? (bytes: Buffer) => add("stdout", bytes)
    : frameReader((stream, bytes) => stream !== "daemon" && add(stream, bytes));
  for await (const chunk of chunks) {
    read(chunk);
    yield* lines.splice(0);
  }
  yield* [...toLine("stdout", begun.stdout), ...toLine("stderr", begun.stderr)];
}
