import { formatBytes, formatList, parseSize } from "../../contract";
import type { Dossier } from "../dossier";
import type { Limit, Settings, SettingsContext } from "../limit";
import { ceiling, UNKNOWN, UNLIMITED } from "../readings";
import { sizeFlag } from "../size-flag";
import { memory } from "./memory";
import { visibleMounts } from "./read-only-root";
import { swap } from "./swap";
import { SANDBOX_UID } from "./user";

/** The kernel rounds a size up to a page, which can be this large. */
const PAGE_BYTES = 65_536;
const MIN_INODES = 4096;

interface MountRequest {
  Type: string;
  Target: string;
  TmpfsOptions?: { SizeBytes?: number };
}

/** No size, a size of zero and a percentage all leave a tmpfs without a bound of its own. */
const sizeIn = (options: string[]): number =>
  parseSize(options.findLast((option) => option.startsWith("size="))?.slice(5) ?? "") || Infinity;

function recordedSizes(evidence: Dossier): Map<string, number> {
  const byFlag = Object.entries(evidence.inspect<Record<string, string>>("HostConfig.Tmpfs") ?? {});
  const byMount = (evidence.inspect<MountRequest[]>("HostConfig.Mounts") ?? []).filter(({ Type }) => Type === "tmpfs");
  const sizes: [string, number][] = [
    ...byFlag.map(([path, options]): [string, number] => [path, sizeIn(options.split(","))]),
    ...byMount.map((mount): [string, number] => [mount.Target, mount.TmpfsOptions?.SizeBytes || Infinity]),
  ];
  return new Map(sizes.map(([path, size]) => [path.replace(/(.)\/+$/, "$1"), size]));
}

/** A tmpfs counts as memory, and is swapped out like it. */
function memoryBound(evidence: Dossier): number {
  if (!evidence.inspect("HostConfig.Memory")) return Infinity;
  const [held, swapped] = [memory.effective(evidence), swap.effective(evidence)];
  return held.kind === "value" && swapped.kind === "value" ? held.value + swapped.value : Infinity;
}

/** Each recorded tmpfs with the size that the kernel gives it: null when no tmpfs is mounted there. */
function mounted(evidence: Dossier): { path: string; recorded: number; size: number | null }[] {
  const mounts = visibleMounts(evidence);
  return [...recordedSizes(evidence)].map(([path, recorded]) => {
    // In most images /var/run is a link to /run, and the runtime follows it.
    const mount = mounts.get(path) ?? mounts.get(path.replace(/^\/var\/run(?=\/|$)/, "/run"));
    return { path, recorded, size: mount?.type === "tmpfs" ? sizeIn(mount.superOptions) : null };
  });
}

/** The sized ones are the limit. Only when there are none do the others speak for it. */
function sizedFirst<T>(mounts: T[], recorded: (mount: T) => number): T[] {
  const sized = mounts.filter((mount) => recorded(mount) < Infinity);
  return sized.length > 0 ? sized : mounts;
}

function scratch(bytes: number | null, { scratchPaths, engine }: SettingsContext): Settings {
  const options = ["rw", "exec", "nosuid", "nodev", "mode=1777", ...(bytes === null ? [] : [`size=${bytes}`])];
  if (engine.product === "docker") {
    // Older runc copies the image's own mode onto the mount, so the sandbox's user has to own it.
    options.push(`uid=${SANDBOX_UID}`, `gid=${SANDBOX_UID}`);
    // Empty files cost kernel memory that the size does not count.
    if (bytes !== null) options.push(`nr_inodes=${Math.max(MIN_INODES, Math.ceil(bytes / 4096))}`);
  }
  return { HostConfig: { Tmpfs: Object.fromEntries(scratchPaths.map((path) => [path, options.join(",")])) } };
}

export const tmpfs: Limit<"tmpfs"> = {
  flag: (bytes) => `--tmpfs /tmp:size=${sizeFlag(bytes)}`,
  settings: scratch,
  liftedSettings: (context) => scratch(null, context),
  reads: { inspect: ["HostConfig.Tmpfs", "HostConfig.Mounts"], proc: ["mountinfo"] },

  recorded(evidence) {
    if (evidence.inspect("HostConfig.Tmpfs") === undefined) return UNKNOWN;
    const sizes = sizedFirst([...recordedSizes(evidence).values()], (size) => size);
    return sizes.length === 0 ? UNLIMITED : ceiling(Math.max(...sizes));
  },

  effective(evidence) {
    if (evidence.text("proc/mountinfo") === undefined) return UNKNOWN;
    const sizes = sizedFirst(mounted(evidence), (mount) => mount.recorded).map((mount) => mount.size);
    if (sizes.length === 0) return UNLIMITED;
    if (!sizes.every((size) => size !== null)) return UNKNOWN;
    return ceiling(Math.min(Math.max(...sizes), memoryBound(evidence)));
  },

  holds: (asked, effective) => effective < asked + PAGE_BYTES,
  means: (bytes) => `Its scratch space holds ${formatBytes(bytes)}.`,
  permits: (evidence) =>
    recordedSizes(evidence).size === 0
      ? "It has no scratch space of its own."
      : "Its scratch space may take half of the host's memory.",

  review(evidence, ask, effective) {
    if (effective.kind !== "value") return null;
    const bound = memoryBound(evidence);
    const mounts = mounted(evidence);
    const grown = mounts.find(({ recorded, size }) => Math.min(size ?? 0, bound) >= recorded + PAGE_BYTES);
    if (ask && grown) {
      return {
        kind: "fails",
        cause: { code: "kernel-differs", message: `${grown.path} is larger than its recorded size.` },
      };
    }
    // A container's own ask covers only the mounts that it gave a size. Anyone else's covers them all.
    const open = ask?.by !== "container" && mounts.find(({ recorded }) => recorded === Infinity);
    if (ask && open && Math.min(open.size ?? Infinity, bound) >= ask.value + PAGE_BYTES) {
      return { kind: "fails", cause: { code: "record-differs", message: `${open.path} has no size.` } };
    }
    const paths = formatList(mounts.filter(({ size }) => size !== null && size >= bound).map((mount) => mount.path));
    if (!paths) return null;
    const text =
      bound === Infinity
        ? `${paths} has no size, and may take half of the host's memory.`
        : `Only its ${formatBytes(bound)} of memory and swap bounds ${paths}, so filling it ends in an OOM kill.`;
    return { kind: "note", text };
  },
};
