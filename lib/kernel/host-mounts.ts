import { posix } from "node:path";
import { isWithin } from "../limits/mounts";
import { formatBinds, type Bind } from "../limits/parse/binds";
import { holdsFiles, parseMountinfo, type Mount } from "../limits/parse/mountinfo";
import { kernelFolders, readKernelFile } from "./files";
import { ENGINE_BINDS } from "./process";
import { kernelFile, type RawEvidence } from "./source";

/** What the engine itself mounts into a container. The record names any mount of the user's at these places. */
const isEngines = ({ path }: Mount): boolean =>
  path === "/" ||
  ENGINE_BINDS.includes(path) ||
  /^\/(proc|sys|dev|run\/secrets)(\/|$)|\/(docker|podman)-init$/.test(path);
/** Files on these pass through none of the host's disks. */
const DISKLESS =
  /^(tmpfs|ramfs|hugetlbfs|nfs|cifs|smb|ceph|9p|virtiofs|fuse\.|autofs|binfmt_misc|\w*(debug|trace|security|config|efivar|selinux)fs|bpf|pstore|fusectl)/;

/** Where each of a container's mounts lies on the host. A link, or a volume's options, can hide that from the record. */
function bindsOf(mounts: Mount[], hostMounts: Mount[]): Bind[] {
  const binds: Bind[] = [];
  for (const mount of mounts.filter((each) => !isEngines(each))) {
    // A file system can be mounted many times. The widest mount of it gives the path that people know.
    const [holder] = hostMounts
      .filter(({ device, root }) => device === mount.device && isWithin(mount.root, root))
      .sort((a, b) => a.root.length - b.root.length || a.path.length - b.path.length);
    if (!holder) continue;
    const hostPath = posix.join(holder.path, posix.relative(holder.root, mount.root));
    const cameAlong = binds.some((bind) => isWithin(mount.path, bind.path) && isWithin(hostPath, bind.hostPath));
    if (!cameAlong) binds.push({ hostPath, path: mount.path, readOnly: mount.readOnly });
  }
  return binds;
}

/** Each way from a block device down to a whole disk, as "NUMBER=PATH" words. Rates are set on disks, not partitions. */
function stacksUnder(folder: string): string[] | null {
  const uevent = readKernelFile(`${folder}/uevent`);
  if (uevent === null) return null;
  const field = (name: string): string => new RegExp(`^${name}=(.*)$`, "m").exec(uevent)?.[1] ?? "";
  if (field("DEVTYPE") === "partition") return stacksUnder(`${folder}/..`);
  const device = `${field("MAJOR")}:${field("MINOR")}=/dev/${field("DEVNAME")}`;
  const below = kernelFolders(`${folder}/slaves`).flatMap((name) => stacksUnder(`/sys/class/block/${name}`) ?? []);
  return below.length === 0 ? [device] : below.map((stack) => `${device} ${stack}`);
}

function disksUnder(mount: Mount, hostMounts: Mount[]): string[] {
  // An overlay has no device: what is written to it lands in its upper folder.
  const upper = mount.superOptions.find((option) => option.startsWith("upperdir="))?.slice("upperdir=".length);
  const holders = hostMounts.filter(({ path, type }) => upper && type !== "overlay" && isWithin(upper, path));
  const { device, source, type } = holders.sort((a, b) => a.path.length - b.path.length).at(-1) ?? mount;
  if (DISKLESS.test(type)) return [];
  // Btrfs makes its device numbers up, and names the real device as its source.
  const named = /^\/dev\/([\w-]+)$/.exec(source)?.[1];
  return stacksUnder(`/sys/dev/block/${device}`) ?? (named ? stacksUnder(`/sys/class/block/${named}`) : null) ?? ["?"];
}

/** What a container's mounts are on the host, from its own table of mounts and the host's. */
export function mountEvidence(mountinfo: string, hostMountinfo: string): RawEvidence[] {
  const [mounts, hostMounts] = [parseMountinfo(mountinfo), parseMountinfo(hostMountinfo)];
  const disks = mounts
    .filter((mount) => holdsFiles(mount) && (mount.type !== "overlay" || mount.path === "/"))
    .flatMap((mount) => disksUnder(mount, hostMounts).map((stack) => `${mount.readOnly ? "ro" : "rw"} ${stack}`));
  return [
    kernelFile("proc/binds", "its mountinfo, against the host's", formatBinds(bindsOf(mounts, hostMounts))),
    kernelFile("proc/disks", "/sys/dev/block, for each of its mounts", [...new Set(disks)].sort().join("\n")),
  ];
}
