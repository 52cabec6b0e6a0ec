import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { formatList } from "../contract";
import { findPrograms } from "./find-programs";
import type { RootFs } from "./root-fs";

interface Python {
  version: string;
  executable: string;
  folders: string[];
  missingModules: string[];
}

/** Python is asked where it lives, since the program on the PATH may be a shim or a virtual environment's. */
const DESCRIBE = `
import json, os, sys
missing = []
for name in ("ssl", "sqlite3", "ctypes", "multiprocessing", "zlib"):
    try:
        __import__(name)
    except ImportError:
        missing.append(name)
print(json.dumps({
    "version": "%d.%d.%d" % sys.version_info[:3],
    "executable": getattr(sys, "_base_executable", sys.executable),
    "folders": [os.path.realpath(path) for path in sys.path if os.path.isdir(path)],
    "missingModules": missing,
}))`;

/** The host's own packages and settings, Python's test suite, and what needs a display or a compiler. */
const LEFT_OUT =
  /^((site|dist)-packages|sitecustomize\..*|tests?|_test.*\.so|idlelib|_?tkinter.*|turtledemo|config-.*|.*\.opt-\d\.pyc)$/;

/** Python reads PYTHON_CPU_COUNT only from 3.13. An older one would size its pools by the host's cores. */
export const CPU_COUNT = `import os
_count = os.environ.get("PYTHON_CPU_COUNT", "")
if _count.isdigit(): os.cpu_count = lambda: int(_count)
`;

/** Adds the first complete Python 3 among `candidates`, or else the first that runs. */
export async function addPython(
  root: RootFs,
  candidates = findPrograms("python3"),
): Promise<{ name: string | null; warnings: string[] }> {
  let python: Python | null = null;
  for (const candidate of candidates) {
    const found = await describe(candidate);
    if (found && (!python || found.missingModules.length === 0)) python = found;
    if (python?.missingModules.length === 0) break;
  }
  const fix = "Install python3 and run: limitproof image build-local";
  if (!python) return { name: null, warnings: [`This host has no Python 3, so the image has none. ${fix}`] };

  root.copyProgram(python.executable, ["python3", "python"]);
  for (const folder of python.folders) root.copy(folder, { except: LEFT_OUT });
  root.addText(join(python.folders[0] ?? "", "sitecustomize.py"), CPU_COUNT);
  const { version, missingModules: missing } = python;
  const warnings = missing.length > 0 ? [`This host's Python lacks ${formatList(missing)}. ${fix}`] : [];
  return { name: `Python ${version}`, warnings };
}

async function describe(program: string): Promise<Python | null> {
  try {
    const { stdout } = await promisify(execFile)(program, ["-I", "-S", "-c", DESCRIBE], { timeout: 30_000 });
    return JSON.parse(stdout) as Python;
  } catch {
    return null;
  }
}
