import type { ParsedRequest, ResolvedRequest } from "../contract";
import type { SandboxFile } from "./sandbox-file";
import { spool, type Spooled } from "./spool";

/** The parts of a request that can be large. They are read when they are needed, so a waiting request costs no memory. */
export interface RequestInput extends AsyncDisposable {
  /** The fields that a result repeats, unless they are large: the database has them too. */
  repeated: Pick<ResolvedRequest, "code" | "stdin" | "stdinEncoding"> | null;
  code: Spooled | null;
  stdin: Spooled;
  files: { path: string; content: Spooled }[];
}

export async function keepInput(folder: string, request: ParsedRequest, files: SandboxFile[]): Promise<RequestInput> {
  const { code = null, stdin, stdinEncoding } = request;
  const contents = [Buffer.from(code ?? ""), Buffer.from(stdin, stdinEncoding), ...files.map(({ content }) => content)];
  const { onDisk, parts, ...disposal } = await spool(folder, contents);
  const [codePart, stdinPart, ...fileParts] = parts as [Spooled, Spooled, ...Spooled[]];
  // Base64 may be mostly white space, so few bytes do not mean a short text.
  const isShort = !onDisk && stdin.length <= 2 * stdinPart.sizeBytes + 4;
  return {
    ...disposal,
    repeated: isShort ? { code, stdin, stdinEncoding: stdin === "" ? "utf8" : stdinEncoding } : null,
    code: code === null ? null : codePart,
    stdin: stdinPart,
    files: files.map(({ path }, index) => ({ path, content: fileParts[index] as Spooled })),
  };
}
