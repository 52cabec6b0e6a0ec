import { isDeepStrictEqual } from "node:util";
import type { Endpoint } from "../discovery";
import type { DockerApi } from "../api";
import { isSnap, parseAccount, type EngineAccount } from "./engine-account";
import { controllersAt } from "./kernel-support";
import { localEngineOwner, localFiles } from "./local-files";
import { withProbe, type ProbeTarget } from "./probe";
import { readConfigFiles, readKernelFiles } from "./read-host-files";
import { CGROUP_ROOT, type FileSource, type HostFiles, type HostReading } from "./reading";

export interface HostTarget extends ProbeTarget {
  endpoint: Endpoint;
}

type HostView = Pick<HostReading, "readFrom" | "uid" | "sameUser" | "files">;

const NOTHING: HostView = { readFrom: "engine", uid: null, sameUser: false, files: {} };

/** /info makes the engine run several programs, so it is asked again only when the files change, or after this. */
const ACCOUNT_TTL_MS = 60_000;
const lastLocal = new WeakMap<DockerApi, { at: number; account: EngineAccount; view: HostView }>();

/** Reads the engine's host from here if it is this one, else from inside a container, else not at all. */
export async function readHost(target: HostTarget): Promise<HostReading> {
  const { api, facts } = target;
  // Podman's /info looks for cgroup v1 files, and denies limits that a healthy v2 host enforces.
  const reading = (view: HostView, account: EngineAccount | null): HostReading => ({
    ...view,
    facts,
    account: facts.product === "docker" ? account : null,
  });

  const last = lastLocal.get(api);
  if (last && performance.now() - last.at < ACCOUNT_TTL_MS) {
    const view = await fromHost(target, last.account).catch(() => null);
    if (isDeepStrictEqual(view, last.view)) return reading(last.view, last.account);
  }
  const account = await api
    .info()
    .then(parseAccount)
    .catch(() => null);
  const known = account ?? last?.account;
  const local = known && (await fromHost(target, known).catch(() => null));
  if (local) {
    if (account) lastLocal.set(api, { at: performance.now(), account, view: local });
    return reading(local, known);
  }
  // Docker's snap starts no container with no-new-privileges.
  const inside =
    account && (await withProbe(target, !isSnap(account), (source) => fromInside(target, source)).catch(() => null));
  return reading(inside ?? NOTHING, account);
}

async function fromHost({ endpoint, facts }: HostTarget, account: EngineAccount): Promise<HostView | null> {
  const owner = localEngineOwner(endpoint.url, facts, account.dataRoot);
  if (owner === null) return null;
  const uid = facts.rootless ? owner : null;
  const files = { ...(await readKernelFiles(localFiles, facts, uid)), ...(await readConfigFiles(localFiles, uid)) };
  const sameUser = uid === process.getuid?.();
  return showsCgroups(files, facts.cgroupVersion) ? { readFrom: "host", uid, sameUser, files } : null;
}

async function fromInside({ facts }: HostTarget, source: FileSource): Promise<HostView | null> {
  if ((await source("/proc/sys/kernel/osrelease"))?.trim() !== facts.kernelVersion) return null;
  const uid = facts.rootless ? await engineUser(source) : null;
  const files = await readKernelFiles(source, facts, uid);
  return showsCgroups(files, facts.cgroupVersion) ? { readFrom: "inside", uid, sameUser: false, files } : null;
}

/** By the probe's cgroup or, where a namespace hides that, by whom its root stands for. */
async function engineUser(source: FileSource): Promise<number | null> {
  const user =
    /\/user@(\d+)\.service\//.exec((await source("/proc/self/cgroup")) ?? "") ??
    /^\s*0\s+([1-9]\d*)\s+1$/m.exec((await source("/proc/self/uid_map")) ?? "");
  return user ? Number(user[1]) : null;
}

/** A view without any cgroups would make a healthy host look broken. */
function showsCgroups(files: HostFiles, version: 1 | 2): boolean {
  if (version === 2) return controllersAt(files, CGROUP_ROOT) !== null;
  return Boolean(files["/proc/cgroups"] && files["/proc/self/mountinfo"]);
}
