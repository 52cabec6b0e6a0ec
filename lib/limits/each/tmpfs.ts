import { formatBytes, formatList, MIB, parseSize, type Reading } from "../../contract";
import type { EvidenceSet } from "../evidence-set";
import type { Limit, Review } from "../limit";
import { visibleMounts } from "../mounts";
import { ceiling, recordedMemory, UNKNOWN, UNLIMITED } from "../readings";
import { memory } from "./memory";
import { swap } from "./swap";

/** The kernel rounds a size up to a page, which can be this large. */
const PAGE_BYTES = 65_536;
const MIN_INODES = 4096;

/** How many files and folders a scratch folder of this size holds. An empty file takes the kernel's memory and no space. */
export const scratchFileCap = (bytes: number): number => Math.max(MIN_INODES, Math.ceil(bytes / 4096));
export const SHM = "/dev/shm";

/** One place for scratch files. Infinity is no size; a null `size` is a mount that was asked for and is not found. */
interface Scratch {
  path: string;
  recorded: number;
  size: number | null;
}

/** No size, a size of zero and a percentage all leave a tmpfs without a bound of its own. */
export const sizeIn = (options: string[]): number =>
  parseSize(options.findLast((option) => option.startsWith("size="))?.slice(5) ?? "") || Infinity;
const isSized = ({ recorded }: Pick<Scratch, "recorded">): boolean => recorded < Infinity;

/** A tmpfs counts as memory, and is swapped out like it. */
function memoryBound(evidence: EvidenceSet): number {
  if (!recordedMemory(evidence)) return Infinity;
  const [held, swapped] = [memory.effective(evidence), swap.effective(evidence)];
  return held.kind === "value" && swapped.kind === "value" ? held.value + swapped.value : Infinity;
}

/**
 * Every whole tmpfs that the kernel shows, with the size that the record asks for it, and each ask that has no mount.
 * What the engine gives every container, /dev and a /dev/shm of its usual size, is left out unless it was asked for.
 */
function scratchOf(evidence: EvidenceSet): Scratch[] {
  const mounts = visibleMounts(evidence);
  const asks = evidence.record.scratchSizes();
  const sizeAt = (path: string): number | null => {
    const mount = mounts.get(path);
    return mount?.type === "tmpfs" ? sizeIn(mount.superOptions) : null;
  };
  const unasked = [...mounts.values()]
    .filter(({ type, root, readOnly, path }) => type === "tmpfs" && root === "/" && !readOnly && !asks.has(path))
    .map(({ path }): Scratch => ({ path, recorded: Infinity, size: sizeAt(path) }))
    .filter(
      ({ path, size }) => !/^\/(dev$|(proc|sys)\/)/.test(path) && !(path === SHM && size !== null && size <= 64 * MIB),
    );

  // The runtime follows links in the image, so an ask for /var/lock can be mounted at /run/lock.
  const volumes = evidence.record.mounts().map(({ path }) => path);
  const elsewhere = (path: string, recorded: number): Scratch | undefined => {
    const free = unasked.filter((each) => !volumes.includes(each.path) && each.path !== SHM);
    const alike = free.filter((each) => each.path.endsWith(path.slice(path.lastIndexOf("/"))));
    const sameSize = ({ size }: Scratch): boolean => size === recorded || Math.abs((size ?? 0) - recorded) < PAGE_BYTES;
    const found = alike.length === 1 ? alike[0] : free.length === 1 ? free[0] : free.find(sameSize);
    return found && unasked.splice(unasked.indexOf(found), 1)[0];
  };
  const asked = [...asks].flatMap(([path, recorded]): Scratch | [] => {
    // With --ipc none there is no /dev/shm to fill.
    if (path === SHM && !mounts.has(path)) return [];
    return { path, recorded, size: mounts.has(path) ? sizeAt(path) : (elsewhere(path, recorded)?.size ?? null) };
  });
  return [...asked, ...unasked];
}

/** A container that gave sizes has asked for those, so they are its limit. Otherwise all its scratch space is. */
function sizedOrAll<T extends Pick<Scratch, "recorded">>(places: T[]): T[] {
  return places.some(isSized) ? places.filter(isSized) : places;
}

export function recordedScratch(evidence: EvidenceSet): Reading<number> {
  const asks = sizedOrAll([...evidence.record.scratchSizes().values()].map((recorded) => ({ recorded })));
  return asks.length === 0 ? UNLIMITED : ceiling(Math.max(...asks.map(({ recorded }) => recorded)));
}

/** Names the scratch space that the verdict's one figure does not speak for. */
function otherScratch(evidence: EvidenceSet, places: Scratch[], limit: number): Review | null {
  const bound = memoryBound(evidence);
  const unbounded = places.filter(({ size }) => size !== null && size >= bound).map(({ path }) => path);
  const [paths, have] = [formatList(unbounded), unbounded.length > 1 ? "have" : "has"];
  const larger = [...visibleMounts(evidence).values()].flatMap(({ path, type, superOptions }) => {
    const size = sizeIn(superOptions);
    const counts = type === "tmpfs" && (path === SHM || places.some((place) => place.path === path));
    return counts && size >= limit + PAGE_BYTES && size < bound ? `${formatBytes(size)} in ${path}` : [];
  });
  const sentences = [
    paths && bound === Infinity && `${paths} ${have} no size, and may take half of the host's memory.`,
    paths &&
      bound < Infinity &&
      `Only its ${formatBytes(bound)} of memory and swap bounds ${paths}, so filling it ends in an OOM kill.`,
    larger.length > 0 && `It also has ${formatList(larger)}.`,
  ].filter(Boolean);
  return sentences.length > 0 ? { kind: "note", text: sentences.join(" ") } : null;
}

export const tmpfs: Limit<"tmpfs"> = {
  rulesSince: 2,
  reads: { proc: ["mountinfo"] },

  effective(evidence) {
    if (evidence.text("proc/mountinfo") === undefined) return UNKNOWN;
    const sizes = sizedOrAll(scratchOf(evidence)).map(({ size }) => size);
    if (sizes.length === 0) return evidence.record.scratchSizes().has(SHM) ? ceiling(0) : UNLIMITED;
    if (!sizes.every((size) => size !== null)) return UNKNOWN;
    return ceiling(Math.min(Math.max(...sizes), memoryBound(evidence)));
  },

  holds: (asked, effective) => effective < asked + PAGE_BYTES,
  means: (bytes) => `Its scratch space holds ${formatBytes(bytes)}.`,
  permits: (evidence) =>
    scratchOf(evidence).length === 0
      ? "It has no scratch space of its own."
      : "Its scratch space may take half of the host's memory.",

  review(evidence, ask, effective) {
    if (effective.kind !== "value") return null;
    const bound = memoryBound(evidence);
    const places = scratchOf(evidence);
    const exceeds = ({ size }: Scratch, bytes: number): boolean =>
      Math.min(size ?? Infinity, bound) >= bytes + PAGE_BYTES;
    const grown = places.find((place) => isSized(place) && exceeds(place, place.recorded));
    if (ask && grown) {
      const message = `${grown.path} is larger than its recorded size.`;
      return { kind: "fails", cause: { code: "kernel-differs", message } };
    }
    // A container's own ask covers only the mounts that it gave a size. Anyone else's covers them all.
    const open = ask && ask.by !== "container" && places.find((place) => !isSized(place) && exceeds(place, ask.value));
    if (open) {
      const size = open.size === null || open.size === Infinity ? "has no size" : `holds ${formatBytes(open.size)}`;
      return { kind: "fails", cause: { code: "record-differs", message: `${open.path} ${size}.` } };
    }
    return otherScratch(evidence, places, effective.value);
  },
};
