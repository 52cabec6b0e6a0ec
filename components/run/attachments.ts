import { formatBytes, MIB, REQUEST_CAPS } from "@/lib/contract";

export interface Attachment {
  path: string;
  sizeBytes: number;
  base64: string;
}

/** Base64 takes a third more, and the code and stdin share the request. */
export const MOST_ATTACHED_BYTES = Math.floor((0.75 * REQUEST_CAPS.bodyBytes) / MIB - 1) * MIB;

function read(file: File): Promise<Attachment> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const url = reader.result as string;
      resolve({
        path: file.name,
        sizeBytes: file.size,
        base64: file.size > 0 ? url.slice(url.lastIndexOf(",") + 1) : "",
      });
    };
    reader.onerror = () =>
      reject(new Error(`${file.name} could not be read. If it is a folder, choose the files in it.`));
    reader.readAsDataURL(file);
  });
}

/** A file takes the place of an earlier one of its name. Too much is refused before any of it is read. */
export async function withFiles(attached: readonly Attachment[], files: readonly File[]): Promise<Attachment[]> {
  const kept = attached.filter(({ path }) => !files.some(({ name }) => name === path));
  const bytes = [...kept.map(({ sizeBytes }) => sizeBytes), ...files.map(({ size }) => size)].reduce(
    (a, b) => a + b,
    0,
  );
  if (kept.length + files.length > REQUEST_CAPS.files) {
    throw new Error(`A run takes up to ${REQUEST_CAPS.files} files. Put more in a workspace.`);
  }
  if (bytes > MOST_ATTACHED_BYTES) {
    const sizes = `That would make ${formatBytes(bytes)} of files, and a run takes up to ${formatBytes(MOST_ATTACHED_BYTES)}.`;
    throw new Error(`${sizes} Put large files in a workspace.`);
  }
  return [...kept, ...(await Promise.all(files.map(read)))];
}
