import { isUtf8 } from "node:buffer";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { formatBytes } from "../contract";
import { unfinishedUtf8 } from "../monitor/output-log";
import { IMAGE_CAPS, imageContent, MAX_IMAGE_BYTES } from "./image-content";

const PAGE = 20_000;

export const said = (...texts: string[]): CallToolResult => ({
  content: texts.map((text) => ({ type: "text", text })),
});

function paged(page: string, end: number, length: number): CallToolResult {
  return said(page, ...(end < length ? [`[The length is ${length}. For more, pass offset ${end}.]`] : []));
}

const pastEnd = (offset: number, length: number): CallToolResult =>
  said(`There is nothing at offset ${offset}; the length is ${length}.`);

const notShown = (bytes: number, remedy: string): CallToolResult =>
  said(`These ${formatBytes(bytes)} are not UTF-8 text or an image within ${IMAGE_CAPS}. ${remedy}`);

/** `offset` counts characters. */
export function textPage(text: string, offset: number): CallToolResult {
  if (offset >= text.length) return pastEnd(offset, text.length);
  // A page never ends inside a surrogate pair.
  const page = text.slice(offset, offset + PAGE).replace(/[\ud800-\udbff]$/, "");
  return paged(page.toWellFormed(), offset + page.length, text.length);
}

/** An image as an image, text a page at a time, and for anything else the address that serves it. */
export function artifactPage(bytes: Uint8Array, offset: number, url: string): CallToolResult {
  const image = imageContent(bytes);
  if (image) return { content: [image] };
  if (!isUtf8(bytes) || bytes.includes(0)) return notShown(bytes.length, `The user can open ${url}`);
  return textPage(Buffer.from(bytes).toString(), offset);
}

/** The same for a file that may be too large to hold, so `offset` counts bytes. */
export async function filePage(
  { sizeBytes, chunks }: { sizeBytes: number; chunks: AsyncIterable<Uint8Array> },
  offset: number,
): Promise<CallToolResult> {
  const wanted = offset === 0 && sizeBytes <= MAX_IMAGE_BYTES ? sizeBytes : PAGE;
  const parts: Uint8Array[] = [];
  let at = 0;
  for await (const chunk of chunks) {
    if (at + chunk.length > offset) parts.push(chunk.subarray(Math.max(0, offset - at)));
    if ((at += chunk.length) >= offset + wanted) break;
  }
  if (offset >= sizeBytes) return pastEnd(offset, sizeBytes);
  const bytes = Buffer.concat(parts);
  const image = offset === 0 && bytes.length === sizeBytes && imageContent(bytes);
  if (image) return { content: [image] };
  const cut = bytes.subarray(0, PAGE);
  const page = cut.subarray(0, cut.length - (offset + cut.length < sizeBytes ? unfinishedUtf8(cut) : 0));
  // An offset that the model chose may fall inside a character.
  const text =
    offset === 0
      ? page
      : page.subarray(
          Math.max(
            0,
            page.subarray(0, 4).findIndex((byte) => byte >> 6 !== 0b10),
          ),
        );
  if (!isUtf8(text) || text.includes(0)) return notShown(sizeBytes, "Read it with code in that workspace.");
  return paged(text.toString(), offset + page.length, sizeBytes);
}
