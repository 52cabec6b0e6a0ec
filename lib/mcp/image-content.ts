import type { ImageContent } from "@modelcontextprotocol/server";
import { imageDimensionsFromData } from "image-dimensions";
import { formatBytes, KIB } from "../contract";

/** Of all the images of one result. Claude Desktop drops a result of over 1 MB, and base64 adds a third. */
export const MAX_IMAGE_BYTES = 675 * KIB;
/** A model refuses a larger image, and then every later turn of the conversation that holds it. */
const MAX_SIDE_PIXELS = 8000;
const SHOWN_TYPES = ["png", "jpeg", "gif", "webp"];

export const IMAGE_CAPS = `${formatBytes(MAX_IMAGE_BYTES)} and ${MAX_SIDE_PIXELS} pixels a side`;

/** By its content, since code can give any file any name. Null for anything but an image that a client would take. */
export function imageContent(bytes: Uint8Array): ImageContent | null {
  const image = bytes.length <= MAX_IMAGE_BYTES && imageDimensionsFromData(bytes);
  if (!image || !SHOWN_TYPES.includes(image.type)) return null;
  if (![image.width, image.height].every((side) => side >= 1 && side <= MAX_SIDE_PIXELS)) return null;
  return { type: "image", mimeType: `image/${image.type}`, data: Buffer.from(bytes).toString("base64") };
}
