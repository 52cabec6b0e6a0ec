import { execFile } from "node:child_process";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { findPrograms } from "./find-programs";
import type { RootFs } from "./root-fs";

/** glibc loads these by name while it runs, so ldd does not list them. */
const LOADED_BY_LIBC = ["libnss_files.so.2", "libnss_dns.so.2", "libresolv.so.2", "libgcc_s.so.1"];
/** One file a call, as musl's ldd takes no more. It fails on a script or a static program, which needs nothing. */
const LIST_LIBRARIES = 'for file; do "$0" "$file" 2>/dev/null; done; exit 0';

export async function addSharedLibraries(root: RootFs): Promise<void> {
  const [ldd = "ldd"] = findPrograms("ldd");
  // With no LD_LIBRARY_PATH or LD_PRELOAD, libraries resolve here as they will in the image.
  const env = { PATH: process.env.PATH } as unknown as NodeJS.ProcessEnv;
  const { stdout } = await promisify(execFile)("sh", ["-c", LIST_LIBRARIES, ldd, ...root.binaries], { env });
  for (const library of librariesIn(stdout)) {
    root.copy(library);
    if (basename(library) === "libc.so.6") for (const name of LOADED_BY_LIBC) root.copy(join(dirname(library), name));
  }
  // The loader finds libraries outside its own folders through the cache, and Python's ctypes asks ldconfig.
  root.copy("/etc/ld.so.cache");
  for (const path of ["/sbin/ldconfig", "/sbin/ldconfig.real"]) root.copy(path);
}

/** The absolute paths in ldd's output, on both sides of an arrow. */
export function librariesIn(lddOutput: string): string[] {
  const paths = lddOutput.split("\n").flatMap((line) => line.replace(/ \(0x[0-9a-f]+\)$/, "").split(" => "));
  return [...new Set(paths.map((path) => path.trim()).filter((path) => path.startsWith("/")))];
}
