import { formatBytes, KIB, MIB, type Limits, type ResolvedRequest } from "../../contract";
import { RunFailure } from "../../engine/run-failure";
import type { Policy } from "../../policy/policy";
import type { FolderEntries } from "../../store/folder-entry";

const PAGE_BYTES = 4 * KIB;
/** Room grows in steps of this size, so that a workspace's next step can still use a warm sandbox. */
const STEP_BYTES = 16 * MIB;

export const inPages = (bytes: number): number => Math.ceil(bytes / PAGE_BYTES) * PAGE_BYTES;

/**
 * A step's limits, with room for its workspace. The working folder is in memory, so both limits grow by what the
 * workspace holds. Unless the request sized the folder itself, that can also grow to the workspace's quota.
 */
export function withRoom(
  limits: Limits,
  entries: FolderEntries,
  sizedByRequest: boolean,
  { workspaces, ceilings }: Pick<Policy, "workspaces" | "ceilings">,
): Pick<ResolvedRequest, "limits" | "room"> {
  const held = [...entries.values()].reduce((sum, { sizeBytes }) => sum + inPages(sizeBytes), 0);
  // The kernel's own record of each file is charged to the sandbox too.
  const charged = held + entries.size * KIB;
  const room = {
    tmpfs: sizedByRequest ? held : Math.max(workspaces.maxBytes, Math.ceil(held / STEP_BYTES) * STEP_BYTES),
    memory: Math.floor(charged / STEP_BYTES) * STEP_BYTES,
  };
  const grown = (name: keyof typeof room, needed: number): number | null => {
    const asked = limits[name];
    const ceiling = ceilings[name] ?? Infinity;
    if (asked === null) return null;
    if (needed < ceiling) return Math.min(asked + room[name], Math.max(asked, ceiling));
    const message = `The workspace needs ${formatBytes(needed)}, and this server's ceiling on ${name} is ${formatBytes(ceiling)}. Delete some of its files.`;
    throw new RunFailure("scratch-full", message);
  };
  const [tmpfs, memory] = [grown("tmpfs", held), grown("memory", charged)];
  return {
    limits: { ...limits, tmpfs, memory },
    room: { tmpfs: (tmpfs ?? 0) - (limits.tmpfs ?? 0), memory: (memory ?? 0) - (limits.memory ?? 0) },
  };
}
