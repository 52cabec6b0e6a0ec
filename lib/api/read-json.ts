import type { IncomingMessage } from "node:http";
import { formatBytes, LimitproofError, messageOf, REQUEST_CAPS } from "../contract";
import type { BodyPermit } from "./large-bodies";

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
const [OPENERS, CLOSERS] = [
  [0x5b, 0x7b],
  [0x5d, 0x7d],
];

const invalid = (problem: string): LimitproofError => new LimitproofError("invalid-request", `request: ${problem}`);

/** Takes a JSON text piece by piece, and throws as soon as it is too large, too deep or too busy to be a request. */
export function shapeGuard(): (chunk: Uint8Array) => void {
  const { bodyBytes, nesting, values } = REQUEST_CAPS;
  let [size, depth, commas, inString, escaped] = [0, 0, 0, false, false];
  return (chunk) => {
    if ((size += chunk.length) > bodyBytes) throw tooLarge();
    for (const byte of chunk) {
      if (escaped) escaped = false;
      else if (byte === QUOTE) inString = !inString;
      else if (inString) escaped = byte === BACKSLASH;
      else if (OPENERS.includes(byte) && ++depth > nesting) throw invalid(`is nested over ${nesting} levels deep`);
      else if (CLOSERS.includes(byte)) depth--;
      else if (byte === COMMA && ++commas > values)
        throw invalid(`has over ${values} values; send data as files or stdin`);
    }
  };
}

function tooLarge(): LimitproofError {
  return new LimitproofError("too-large", `request: is over ${formatBytes(REQUEST_CAPS.bodyBytes)}; send less`);
}

/** The body as JSON, whatever its Content-Type, since `curl -d` names a form. An empty body is an empty object. */
export async function readJson(request: IncomingMessage, permit: BodyPermit): Promise<unknown> {
  if (Number(request.headers["content-length"]) > REQUEST_CAPS.bodyBytes) throw tooLarge();
  const guard = shapeGuard();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    guard(chunk);
    chunks.push(chunk);
    await permit.toReceive((size += chunk.length));
  }
  await permit.toParse(size);
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
    // Half a surrogate pair has no UTF-8, so it could be neither stored nor run.
    return JSON.parse(text.trim() || "{}", (_key, value: unknown) =>
      typeof value === "string" ? value.toWellFormed() : value,
    );
  } catch (error) {
    throw invalid(`is not JSON in UTF-8 (${messageOf(error).slice(0, 200)}); try {"code": "print(1)"}`);
  }
}
