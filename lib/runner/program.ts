import { type Language, type Limits } from "../contract";
import { WORKING_FOLDER } from "../engine/sandbox";
import { interpreterFor, type Finder } from "./interpreter";
import type { SandboxFile } from "./sandbox-file";

interface Dialect {
  extension: string;
  /** Mends what comes from how the text was saved. It reaches the sandbox as UTF-8 whatever it says of itself. */
  mend: (code: string) => string;
}

const DIALECTS: Record<Language, Dialect> = {
  python: {
    extension: "py",
    mend: (code) => code.replace(/^((?:[ \t]*(?:#.*)?\r?\n)??[ \t\f]*#.{0,200}?coding[:=][ \t]*)[-\w.]+/, "$1utf-8"),
  },
  node: { extension: "js", mend: (code) => code },
  shell: {
    extension: "sh",
    // Among line feeds a lone return is data. With none, it ends lines, and sh would take them all for one comment.
    mend: (code) => code.replaceAll(code.includes("\n") ? "\r\n" : "\r", "\n"),
  },
};

const THREAD_VARIABLES = [
  "OMP_NUM_THREADS",
  "OPENBLAS_NUM_THREADS",
  "MKL_NUM_THREADS",
  "NUMEXPR_NUM_THREADS",
  "RAYON_NUM_THREADS",
  "POLARS_MAX_THREADS",
  "GOMAXPROCS",
  "PYTHON_CPU_COUNT",
];

/** The text that is stored, hashed and run, with what comes from how its file was saved mended. */
export function mendCode(language: Language, code: string): string {
  return DIALECTS[language].mend(code.replace(/^\uFEFF/, ""));
}

/** The code as a file, under a name that none of the other files has, and the arguments that run it. */
export async function programFor(
  { language, code, image }: { language: Language; code: string; image: string },
  otherPaths: Iterable<string>,
  finder: Finder,
): Promise<{ file: SandboxFile; argv: string[] }> {
  const { extension } = DIALECTS[language];
  const interpreter = await interpreterFor({ language, code, image }, finder);
  let path = `main.${extension}`;
  const taken = new Set(Array.from(otherPaths, (other) => other.split("/")[0]));
  for (let count = 1; taken.has(path); count++) path = `main_${count}.${extension}`;
  return { file: { path, content: Buffer.from(code) }, argv: [...interpreter, path] };
}

/** The caller's variables, over those that make ordinary programs behave in a sandbox. */
export function environmentFor({ cpu }: Limits, env: Record<string, string>): Record<string, string> {
  // Libraries size their pools by the host's cores, which a CPU limit does not hide.
  const threads = cpu === null ? [] : THREAD_VARIABLES.map((name) => [name, String(Math.ceil(cpu))] as const);
  return {
    HOME: WORKING_FOLDER,
    // Caches and bytecode would otherwise come back as artifacts.
    XDG_CACHE_HOME: "/dev/shm/cache",
    PYTHONDONTWRITEBYTECODE: "1",
    // Output must be live, and must survive a kill.
    PYTHONUNBUFFERED: "1",
    PYTHONUTF8: "1",
    ...Object.fromEntries(threads),
    ...env,
  };
}
