import { isUtf8 } from "node:buffer";
import { LimitproofError } from "../../contract";

export interface JsonValue {
  value: unknown;
  /** Where it starts, from 1. */
  line: number;
}

/** Windows PowerShell's `>` writes UTF-16. JSON starts with an ASCII character, so its zero byte tells too. */
function utf16Of([first, second]: Buffer): "utf-16le" | "utf-16be" | null {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  return (first === 0xfe && second === 0xff) || first === 0 ? "utf-16be" : null;
}

/** A character a byte, with UTF-16 turned into UTF-8 first. JSON's own marks are then found without decoding. */
async function* asBytes(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let head: Buffer | null = Buffer.alloc(0);
  let decoder: TextDecoder | null = null;
  for await (let chunk of chunks) {
    if (head) {
      chunk = head = Buffer.concat([head, chunk]);
      if (head.length < 2) continue;
      const encoding = utf16Of(head);
      decoder = encoding && new TextDecoder(encoding);
      head = null;
    }
    yield (decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk).toString("latin1");
  }
  if (head) yield head.toString("latin1");
}

function unreadable(line: number, problem: string): LimitproofError {
  return new LimitproofError("invalid-request", `line ${line}: ${problem}`);
}

function parse(text: string, line: number): JsonValue {
  const bytes = Buffer.from(text, "latin1");
  try {
    return { value: JSON.parse(new TextDecoder(isUtf8(bytes) ? "utf-8" : "windows-1252").decode(bytes)), line };
  } catch {
    throw unreadable(line, "the object that starts here is not valid JSON; export it again");
  }
}

/** White space, a list's marks, byte order marks and the end-of-file mark of DOS. */
const BETWEEN_OBJECTS = " \t\r\n[],\xef\xbb\xbf\x1a";

/**
 * Each top-level object of JSON Lines, of indented JSON, or of a JSON list. It holds one at a time, so that an export
 * of any size can be read.
 */
export async function* jsonValues(chunks: AsyncIterable<Buffer>): AsyncGenerator<JsonValue> {
  let [line, startLine, depth, lists] = [1, 1, 0, 0];
  let [inString, escaped] = [false, false];
  let held = "";
  for await (const text of asBytes(chunks)) {
    let start = 0;
    for (let index = 0; index < text.length; index++) {
      const char = text.charAt(index);
      if (char === "\n") line++;
      if (inString) {
        inString = escaped || char !== '"';
        escaped = !escaped && char === "\\";
      } else if (char === "{") {
        if (depth++ === 0) [start, startLine] = [index, line];
      } else if (depth === 0) {
        if (!BETWEEN_OBJECTS.includes(char))
          throw unreadable(line, "is not JSON; export with format=jsonl, and unpack it if it is compressed");
        lists += char === "[" ? 1 : char === "]" ? -1 : 0;
      } else if (char === '"') inString = true;
      else if (char === "}" && --depth === 0) {
        yield parse(held + text.slice(start, index + 1), startLine);
        held = "";
      }
    }
    if (depth > 0) held += text.slice(start);
  }
  if (depth > 0)
    throw unreadable(startLine, "the object that starts here never ends; the file was cut short or damaged");
  if (lists > 0) throw unreadable(line, "the list never ends; the file was cut short");
}
