import { extname } from "node:path";
import iconv from "iconv-lite";
import { LimitproofError, type Language } from "../../contract";
import { decodeText } from "../../util/decode-text";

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

/** Source as an editor saved it, in the encoding that it names, if it names one. */
export function decodeCode(name: string, bytes: Buffer): string {
  const declared = CODING.exec(bytes.toString("latin1", 0, 1024))?.[1] ?? "utf-8";
  if (/^utf/i.test(declared) || !iconv.encodingExists(declared)) return decodeText(bytes, name);
  const text = iconv.decode(bytes, declared);
  if (!/[\0\ufffd]/.test(text)) return text;
  throw new LimitproofError(
    "invalid-request",
    `${name}: is not the ${declared} text that it says it is; save it as UTF-8`,
  );
}
