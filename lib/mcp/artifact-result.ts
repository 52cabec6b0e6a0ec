import { isUtf8 } from "node:buffer";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { formatBytes } from "../contract";
import { IMAGE_CAPS, imageContent } from "./image-content";

const PAGE_CHARS = 20_000;

const said = (...texts: string[]): CallToolResult => ({ content: texts.map((text) => ({ type: "text", text })) });

/** An image as an image, text a page at a time, and for anything else the address that serves it. */
export function artifactResult(bytes: Uint8Array, offset: number, url: string): CallToolResult {
  const image = imageContent(bytes);
  if (image) return { content: [image] };
  if (!isUtf8(bytes) || bytes.includes(0)) {
    return said(
      `These ${formatBytes(bytes.length)} are not UTF-8 text or an image within ${IMAGE_CAPS}. The user can open ${url}`,
    );
  }
  const text = Buffer.from(bytes).toString();
  if (offset >= text.length) return said(`There is nothing at offset ${offset}; the file's length is ${text.length}.`);
  // A page never ends inside a surrogate pair.
  const page = text.slice(offset, offset + PAGE_CHARS).replace(/[\ud800-\udbff]$/, "");
  const end = offset + page.length;
  const more = end < text.length ? [`[The length is ${text.length}. For more, pass offset ${end}.]`] : [];
  return said(page.toWellFormed(), ...more);
}
