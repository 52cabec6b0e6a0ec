import type { ImageContent } from "@modelcontextprotocol/server";
import { MIB } from "../contract";

/** Models take images of up to about 5 MB in base64, and a larger one fails the whole conversation. */
export const MAX_IMAGE_BYTES = 3 * MIB;

const SIGNATURES: [string, RegExp][] = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
];

/** By its first bytes, since code can give any file any name. */
export function imageContent(bytes: Uint8Array): ImageContent | null {
  const start = Buffer.from(bytes.subarray(0, 12)).toString("hex");
  const mimeType = SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
  if (!mimeType || bytes.length > MAX_IMAGE_BYTES) return null;
  return { type: "image", mimeType, data: Buffer.from(bytes).toString("base64") };
}
