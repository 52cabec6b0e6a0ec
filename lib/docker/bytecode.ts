import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { CPU_COUNT } from "../images/host-python";
import type { DockerApi, DockerImage } from "./api";

/** A name with a digest is left out, since whoever gives one wants exactly that image. */
const HUB_PYTHON = /^(?:docker\.io\/)?(?:library\/)?python(?::([\w.-]+))?$/;
const BASE_LABEL = "limitproof.compiled-from";
const POLL_MS = 250;
const COMPILE_MS = 15 * 60_000;

/** Some files of the library are not valid Python on purpose, so success is judged by one that must have compiled. */
const COMPILE = `
import compileall, json, os, re, sys, sysconfig
if sys.version_info < (3, 13) and "sitecustomize" not in sys.modules:
    with open(os.path.join(sysconfig.get_path("stdlib"), "sitecustomize.py"), "w") as file: file.write(sys.argv[1])
compileall.compile_dir(sysconfig.get_path("stdlib"), rx=re.compile("/(tests?|idlelib|turtledemo)/"), quiet=2)
raise SystemExit(not os.path.exists(json.__cached__))`;

/**
 * Docker Hub's Python ships no bytecode, and a read-only, single-use sandbox caches none, so each import would compile
 * its module again. This is the name of the copy of such an image that has it, or null for any other image.
 */
export function compiledName(name: string): string | null {
  const match = HUB_PYTHON.exec(name);
  return match && `limitproof/python-bytecode:${match[1] ?? "latest"}`;
}

export function isCompiledFrom(copy: DockerImage, base: DockerImage): boolean {
  return copy.Config?.Labels?.[BASE_LABEL] === base.Id;
}

/** Makes the copy. `labels` mark the container that does the work, and stay out of the image. */
export async function compileBytecode(
  api: DockerApi,
  base: DockerImage,
  tag: string,
  labels: Record<string, string> = {},
): Promise<void> {
  const { id } = await api.create(`limitproof-bytecode-${randomBytes(6).toString("hex")}`, {
    Image: base.Id,
    Cmd: ["python3", "-I", "-c", COMPILE, CPU_COUNT],
    User: "0:0",
    Labels: labels,
    HostConfig: { NetworkMode: "none", CapDrop: ["ALL"], LogConfig: { Type: "none", Config: {} } },
  });
  try {
    await api.start(id);
    const exitCode = await exitCodeOf(api, id);
    if (exitCode !== 0) throw new Error(`python3 ended with ${exitCode ?? "no exit code"}`);
    await api.commit(id, tag, [
      `LABEL ${BASE_LABEL}=${base.Id}`,
      ...Object.keys(labels).map((label) => `LABEL ${label}=""`),
      'CMD ["python3"]',
    ]);
  } finally {
    await api.remove(id).catch(() => {});
  }
}

async function exitCodeOf(api: DockerApi, id: string): Promise<number | undefined> {
  for (const deadline = performance.now() + COMPILE_MS; performance.now() < deadline; await sleep(POLL_MS)) {
    const state = (await api.inspect(id))?.State;
    if (!state?.Running) return state?.ExitCode;
  }
  return undefined;
}
