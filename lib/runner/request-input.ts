import type { ParsedRequest, ResolvedRequest } from "../contract";
import { Spool, type Spooled } from "../util/spool";
import type { SandboxFile } from "./sandbox-file";

/** The parts of a request that can be large. They are read when they are needed, so a waiting request costs no memory. */
export interface RequestInput extends Disposable {
  /** The fields that a result repeats, unless they are large: the database has them too. */
  repeated: Pick<ResolvedRequest, "code" | "stdin" | "stdinEncoding"> | null;
  code: Spooled | null;
  stdin: Spooled;
  files: { path: string; content: Spooled }[];
}

export function keepInput(folder: string, request: ParsedRequest, files: SandboxFile[]): RequestInput {
  const { code = null, stdin, stdinEncoding } = request;
  const spool = new Spool(folder);
  try {
    const parts = {
      code: code === null ? null : spool.append(Buffer.from(code)),
      stdin: spool.append(Buffer.from(stdin, stdinEncoding)),
      files: files.map(({ path, content }) => ({ path, content: spool.append(content) })),
    };
    // Base64 may be mostly white space, so few bytes do not mean a short text.
    const isShort = !spool.onDisk && stdin.length <= 2 * parts.stdin.sizeBytes + 4;
    return {
      ...parts,
      repeated: isShort ? { code, stdin, stdinEncoding: stdin === "" ? "utf8" : stdinEncoding } : null,
      [Symbol.dispose]: spool[Symbol.dispose].bind(spool),
    };
  } catch (error) {
    spool[Symbol.dispose]();
    throw error;
  }
}
