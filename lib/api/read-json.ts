import type { IncomingMessage } from "node:http";
import { Tokenizer, TokenType } from "@streamparser/json";
import { formatBytes, KIB, LimitproofError, messageOf, REQUEST_CAPS } from "../contract";
import { collectAfter } from "../util/collect-garbage";
import type { BodyPermit } from "./large-bodies";

const invalid = (problem: string): LimitproofError => new LimitproofError("invalid-request", `request: ${problem}`);

/**
 * Takes a JSON text piece by piece, and throws as soon as it is too deep or too busy to be a request. `JSON.parse` would
 * first spend seconds, and hundreds of megabytes, on 16 MiB of empty objects.
 */
export function shapeGuard(): (chunk: Uint8Array) => void {
  const { nesting, values } = REQUEST_CAPS;
  const tokenizer = new Tokenizer({ stringBufferSize: 64 * KIB });
  let [depth, commas] = [0, 0];
  tokenizer.onToken = ({ token }) => {
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) depth++;
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) depth--;
    if (token === TokenType.COMMA) commas++;
    if (depth > nesting) throw invalid(`is nested over ${nesting} levels deep`);
    if (commas > values) throw invalid(`has over ${values} values; send data as files or stdin`);
  };
  tokenizer.onError = (error) => {
    throw error instanceof LimitproofError ? error : notJson(error);
  };
  return (chunk) => tokenizer.write(chunk);
}

function notJson(error: unknown): LimitproofError {
  return invalid(`is not JSON in UTF-8 (${messageOf(error).slice(0, 200)}); try {"code": "print(1)"}`);
}

function tooLarge(): LimitproofError {
  return new LimitproofError("too-large", `request: is over ${formatBytes(REQUEST_CAPS.bodyBytes)}; send less`);
}

/** The body as JSON, whatever its Content-Type, since `curl -d` names a form. An empty body is an empty object. */
export async function readJson(request: IncomingMessage, permit: BodyPermit): Promise<unknown> {
  const announced = Number(request.headers["content-length"]);
  if (announced > REQUEST_CAPS.bodyBytes) throw tooLarge();
  await permit.toReceive(announced);
  const text = await readText(request, permit);
  collectAfter(text.length);
  try {
    // Half a surrogate pair has no UTF-8, so it could be neither stored nor run.
    return JSON.parse(text.trim() || "{}", (_key, value: unknown) =>
      typeof value === "string" ? value.toWellFormed() : value,
    );
  } catch (error) {
    throw notJson(error);
  }
}

async function readText(request: IncomingMessage, permit: BodyPermit): Promise<string> {
  const guard = shapeGuard();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > REQUEST_CAPS.bodyBytes) throw tooLarge();
    guard(chunk);
    chunks.push(chunk);
    await permit.toReceive(size);
  }
  await permit.toParse(size);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks.splice(0)));
  } catch (error) {
    throw notJson(error);
  }
}
