export interface Mount {
  /** The file system's device number, such as "254:0". */
  device: string;
  /** The part of the source file system that is mounted. */
  root: string;
  path: string;
  readOnly: boolean;
  type: string;
  source: string;
  superOptions: string[];
  line: string;
}

const unescape = (field: string): string =>
  field.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));

/** The lines of /proc/PID/mountinfo, in order. A later mount at the same path hides an earlier one. */
export function parseMountinfo(raw: string): Mount[] {
  return raw.split("\n").flatMap((line) => {
    const fields = line.split(" ");
    const [, , device = "", root, path, options] = fields;
    // Any number of optional fields come before the dash.
    const dash = fields.indexOf("-", 6);
    const type = fields[dash + 1];
    if (dash === -1 || !root || !path || !options || !type) return [];
    const source = fields[dash + 2] ?? "";
    const superOptions = (fields[dash + 3] ?? "").split(",");
    const readOnly = options.split(",").includes("ro");
    return [{ device, root: unescape(root), path: unescape(path), readOnly, type, source, superOptions, line }];
  });
}

/** What a rootless runtime, which can make no device, mounts from the host's /dev into every container. */
export const USUAL_DEVICE = /^\/(null|zero|full|u?random|tty)$/;

const KERNEL_VIEWS = new Set(["proc", "sysfs", "cgroup", "cgroup2", "devpts", "devtmpfs", "mqueue", "dev", "nsfs"]);
/** lxcfs and Sysbox lay writable FUSE files over these. */
const KERNEL_FOLDERS = /^\/(proc|sys)\//;

/** Whether files can be stored here, as opposed to a view of the kernel or a device. */
export function holdsFiles(mount: Mount): boolean {
  return !KERNEL_VIEWS.has(mount.type) && !(mount.type.startsWith("fuse") && KERNEL_FOLDERS.test(mount.path));
}
