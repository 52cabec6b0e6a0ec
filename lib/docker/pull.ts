import { fix, formatBytes, messageOf, shellQuote, type Fix } from "../contract";
import type { PullOptions } from "../engine/engine";
import type { DockerApi, PullProgress } from "./api";
import { DOCKER_HUB, loginFor, registryOf } from "./registry-login";

const PROGRESS_EVERY_MS = 500;
/** A blocked registry often says nothing, rather than refusing. The first word waits for DNS, a token and manifests. */
const SILENCE_MS = 60_000;

/** Pulls with the user's `docker login`. If a credential helper fails, a public image can still be had without it. */
export async function pull(
  api: DockerApi,
  name: string,
  options: PullOptions & { silenceMs?: number } = {},
): Promise<void> {
  const { onProgress = () => {}, signal, silenceMs = SILENCE_MS } = options;
  onProgress(`Pulling ${name}`);
  let loginProblem = "";
  const login = await loginFor(name).catch((error: unknown) => {
    loginProblem = ` (no login was sent, as ${messageOf(error)})`;
    return null;
  });

  const layers = new Map<string, { current: number; total: number }>();
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), silenceMs);
  let toldAt = 0;
  const note = ({ id, status, progressDetail: { current, total } = {} }: PullProgress): void => {
    timer.refresh();
    if (status === "Downloading" && id && current && total) layers.set(id, { current, total });
    if (layers.size === 0 || performance.now() - toldAt < PROGRESS_EVERY_MS) return;
    toldAt = performance.now();
    const sum = (field: "current" | "total"): string =>
      formatBytes([...layers.values()].reduce((all, layer) => all + layer[field], 0));
    onProgress(`Pulling ${name}: ${sum("current")} of ${sum("total")}`);
  };
  try {
    await api.pullImage(name, note, AbortSignal.any([silence.signal, ...(signal ? [signal] : [])]), login);
  } catch (error) {
    const problem = silence.signal.aborted ? `nothing came for ${silenceMs / 1000} s` : messageOf(error);
    throw new Error(problem + loginProblem, { cause: error });
  } finally {
    clearTimeout(timer);
  }
}

/** What mends a failed pull, by the words of Docker, Podman and registries. `starter` says that it could stand in. */
export function pullRemedy(name: string, problem: string, starter: boolean, platform = process.platform): Fix {
  const registry = registryOf(name);
  const login = registry === DOCKER_HUB ? "docker login" : `docker login ${shellQuote(registry)}`;
  const byHand = `docker pull ${shellQuote(name)}`;
  if (/toomanyrequests|too many requests|rate limit/i.test(problem)) {
    return fix("The registry limits pulls. Log in as the user who runs limitproof, or wait and try again.", [
      login,
      byHand,
    ]);
  }
  if (/unauthorized|denied|authentication required|no basic auth|incorrect username/i.test(problem)) {
    return fix("Check the name, and log in as the user who runs limitproof.", [login, byHand]);
  }
  if (/manifest unknown|no matching manifest|not found/i.test(problem)) {
    return fix("Check the name and the tag, and that the image is built for the engine's CPU.", [byHand]);
  }
  if (/no space left/i.test(problem)) return fix("Make room on the engine's disk.", ["docker system df", byHand]);
  const reach = "Check that the engine can reach the registry: its network, DNS, proxy and certificates.";
  // The starter is made of this host's programs, and only Linux's run in a container.
  if (!starter || platform !== "linux") return fix(reach, [byHand]);
  return fix(`${reach} If it never can, build a starter image from this host's own programs.`, [
    byHand,
    "limitproof image build-local",
  ]);
}
