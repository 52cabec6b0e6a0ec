import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { LimitproofError } from "../../contract";
import { decodeStream } from "../../util/decode-text";

export interface JsonValue {
  value: unknown;
  /** Where it starts, from 1. */
  line: number;
}

function unreadable(line: number, problem: string): LimitproofError {
  return new LimitproofError("invalid-request", `line ${line}: ${problem}`);
}

function parse(text: string, line: number): JsonValue[] {
  try {
    return [JSON.parse(text) as unknown].flat().map((value) => ({ value, line }));
  } catch {
    throw unreadable(line, "what starts here is not valid JSON; the file was cut short or damaged, so export it again");
  }
}

/** Each value of JSON Lines, of indented JSON, or of a JSON list. JSON Lines of any size is read a line at a time. */
export async function* jsonValues(chunks: AsyncIterable<Buffer>): AsyncGenerator<JsonValue> {
  const held: string[] = [];
  let line = 0;
  for await (const text of createInterface({ input: Readable.from(decodeStream(chunks)), crlfDelay: Infinity })) {
    line++;
    const bare = text.trim();
    if (held.length === 0 && bare === "") continue;
    if (held.length === 0 && !/^[[{]/.test(bare)) throw unreadable(line, "is not JSON; export with format=jsonl");
    held.push(bare);
    // Indented JSON opens with a bracket on a line of its own, and closes with one that is not indented.
    if (/^[[{]+$/.test(held[0] ?? "") && !/^[\]}]/.test(text)) continue;
    const start = line - held.length + 1;
    yield* parse(held.splice(0).join("\n"), start);
  }
  if (held.length > 0) yield* parse(held.join("\n"), line - held.length + 1);
}
