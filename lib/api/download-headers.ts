import { posix } from "node:path";

/** Only formats that cannot hold a script are shown. Anything else, SVG and HTML included, is a download. */
const IMAGE_TYPES = new Map([
  [".png", "image/png"],
  [".jpg", "image/jpeg"],
  [".jpeg", "image/jpeg"],
  [".gif", "image/gif"],
  [".webp", "image/webp"],
]);

export const DOWNLOAD_TYPES = ["application/octet-stream", ...new Set(IMAGE_TYPES.values())];

/** For a file that unread code may have made. */
export function downloadHeaders(path: string): Record<string, string> {
  const image = IMAGE_TYPES.get(posix.extname(path).toLowerCase());
  const name = encodeURIComponent(posix.basename(path)).replace(
    /['()*]/g,
    (char) => `%${char.charCodeAt(0).toString(16)}`,
  );
  return {
    "content-type": image ?? "application/octet-stream",
    "content-disposition": `${image ? "inline" : "attachment"}; filename*=UTF-8''${name}`,
    "content-security-policy": "sandbox; default-src 'none'",
  };
}
