import type { OutputData } from "@/lib/contract";

/** Saves the program's exact bytes, text or not. */
export function downloadOutput(chunks: readonly OutputData[], fileName: string): void {
  const parts = chunks.map(({ text, base64 }) =>
    base64 === undefined ? text : Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)),
  );
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}
