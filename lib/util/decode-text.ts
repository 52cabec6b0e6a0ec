import { LimitproofError, messageOf } from "../contract";

const MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

/** UTF-8, unless a byte order mark says UTF-16. No encoding is guessed, since a wrong guess would change code or a key. */
function decoderFor(start: Buffer): (bytes?: Uint8Array) => string {
  const decoder = new TextDecoder(MARKS[start.toString("hex", 0, 2)] ?? "utf-8", { fatal: true });
  return (bytes) => {
    try {
      const text = decoder.decode(bytes, { stream: bytes !== undefined });
      // UTF-16 without a mark is valid UTF-8, with a NUL beside each letter.
      if (!text.includes("\0")) return text;
    } catch {
      // The decoder's own message names no remedy.
    }
    throw new LimitproofError("invalid-request", "is not UTF-8 text; save it as UTF-8");
  };
}

/** `name` goes before the message of a failure. */
export function decodeText(bytes: Buffer, name: string): string {
  const decode = decoderFor(bytes);
  try {
    return decode(bytes) + decode();
  } catch (error) {
    throw new LimitproofError("invalid-request", `${name}: ${messageOf(error)}`);
  }
}

export async function* decodeStream(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let decode: ReturnType<typeof decoderFor> | undefined;
  for await (const chunk of chunks) yield (decode ??= decoderFor(chunk))(chunk);
  yield decode?.() ?? "";
}
