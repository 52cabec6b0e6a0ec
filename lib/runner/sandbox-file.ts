import type { FileInfo } from "../contract";
import { sha256 } from "../util/sha256";

/** A regular file, by its path in the working folder. */
export interface SandboxFile {
  path: string;
  content: Buffer;
}

/** Whether a file that starts with these bytes should be executable. */
export function isProgram(start: Buffer): boolean {
  return /^(#!|\x7fELF)/.test(start.toString("latin1", 0, 4));
}

export function fileInfo({ path, content }: SandboxFile): FileInfo {
  return { path, sizeBytes: content.length, sha256: sha256(content) };
}

export function isUnchanged({ content }: SandboxFile, before: FileInfo | undefined): boolean {
  return content.length === before?.sizeBytes && sha256(content) === before.sha256;
}
