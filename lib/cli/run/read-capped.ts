import type { Readable } from "node:stream";
import { formatBytes, LimitproofError, REQUEST_CAPS } from "../../contract";
import { onFile } from "../../util/on-file";

/** Reads to the end, but gives up as soon as it is more than a request can carry. */
export function readCapped(name: string, source: Readable): Promise<Buffer> {
  return onFile(name, async () => {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of source as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > REQUEST_CAPS.bodyBytes) {
        throw new LimitproofError("too-large", `${name}: is over ${formatBytes(REQUEST_CAPS.bodyBytes)}; send less`);
      }
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  });
}
