import { isUtf8 } from "node:buffer";
import { extname } from "node:path";
import { LimitproofError, type Language } from "../../contract";

const EXTENSIONS = new Map<string, Language>([
  [".py", "python"],
  [".js", "node"],
  [".cjs", "node"],
  [".mjs", "node"],
  [".sh", "shell"],
  [".bash", "shell"],
]);
/** Python's way for a file to name its encoding, in a comment on one of the first two lines. */
const CODING = /^(?:[ \t]*(?:#.*)?\r?\n)??[ \t\f]*#.{0,200}?coding[:=][ \t]*([-\w.]+)/;

/** By the file's extension, or else its #! line. */
export function languageOf(file: string, code: string): Language {
  const interpreter = /^#!.*?\b(node|(?:ba|da)?sh)\b/.exec(code)?.[1];
  const byLine = interpreter === undefined ? "python" : interpreter === "node" ? "node" : "shell";
  return EXTENSIONS.get(extname(file).toLowerCase()) ?? byLine;
}

function decodeAs(label: string, bytes: Buffer): string | null {
  // Python spells latin-1 and euc_jp where the web has latin1 and euc-jp.
  for (const spelling of [label, label.replaceAll("_", "-"), label.replace(/[-_]/g, "")]) {
    try {
      // As a stream, since Node's shortcut for Windows-1252 reads it as Latin-1.
      const decoder = new TextDecoder(spelling, { fatal: true });
      return decoder.decode(bytes, { stream: true }) + decoder.decode();
    } catch {
      continue;
    }
  }
  return null;
}

/** Source as an editor saved it. An encoding is never guessed, since a wrong guess would run other code. */
export function decodeCode(name: string, bytes: Buffer): string {
  const mark = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
  const declared = mark ?? CODING.exec(bytes.toString("latin1", 0, 1024))?.[1];
  const text = (declared === undefined ? null : decodeAs(declared, bytes)) ?? decodeAs("utf-8", bytes);
  if (text !== null && !text.includes("\0")) return text;
  const lines = bytes.toString("latin1").split("\n");
  const line = lines.findIndex((each) => each.includes("\0") || !isUtf8(Buffer.from(each, "latin1"))) + 1;
  throw new LimitproofError("invalid-request", `${name}: line ${line} is not UTF-8 text; save the file as UTF-8`);
}
