import { closeSync, openSync, readdirSync, readlinkSync, readSync } from "node:fs";

const buffer = Buffer.allocUnsafe(64 * 1024);

const isAbsent = (error: unknown): boolean =>
  ["ENOENT", "ENODEV"].includes((error as NodeJS.ErrnoException).code ?? "");

function readWhole(fd: number): string {
  const parts: Buffer[] = [];
  // Files in /proc give a page or so a read, and report no size.
  for (let position = 0, length; (length = readSync(fd, buffer, 0, buffer.length, position)) > 0; position += length) {
    parts.push(Buffer.from(buffer.subarray(0, length)));
  }
  return Buffer.concat(parts).toString();
}

/** Null if the file does not exist. Any other failure throws, so that it is never mistaken for an absent limit. */
export function readKernelFile(path: string): string | null {
  let fd: number | undefined;
  try {
    return readWhole((fd = openSync(path, "r")));
  } catch (error) {
    if (isAbsent(error)) return null;
    throw error;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** Null if the link is gone or closed to this user, as another user's namespaces are. */
export function readKernelLink(path: string): string | null {
  try {
    return readlinkSync(path);
  } catch {
    return null;
  }
}

/** The names of the folders, or links to them, in a folder of the kernel's. None if it is gone. */
export function kernelFolders(path: string): string[] {
  try {
    return readdirSync(path, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? [] : entry.name));
  } catch {
    return [];
  }
}

let spareDescriptors: number | undefined;

/** Half of this process's allowance, which leaves the rest for sockets. */
function descriptorBudget(): number {
  return Number(/Max open files\s+(\d+)/.exec(readKernelFile("/proc/self/limits") ?? "")?.[1] ?? 0) / 2;
}

/** Small kernel files that are read every second. Keeping them open saves two thirds of the system calls. */
export class OpenFiles {
  private readonly descriptors = new Map<string, number>();

  read(path: string): string | null {
    spareDescriptors ??= descriptorBudget();
    let fd = this.descriptors.get(path);
    if (fd === undefined && spareDescriptors <= 0) return readKernelFile(path);
    try {
      if (fd === undefined) {
        this.descriptors.set(path, (fd = openSync(path, "r")));
        spareDescriptors--;
      }
      const length = readSync(fd, buffer, 0, buffer.length, 0);
      // A process can lengthen its own status, by joining thousands of groups.
      return length < buffer.length ? buffer.toString("utf8", 0, length) : readWhole(fd);
    } catch (error) {
      this.release(path);
      if (!isAbsent(error)) throw error;
      // A controller that was switched off and on again has a new file at the same path.
      return fd === undefined ? null : readKernelFile(path);
    }
  }

  close(): void {
    for (const path of this.descriptors.keys()) this.release(path);
  }

  private release(path: string): void {
    const fd = this.descriptors.get(path);
    if (fd === undefined) return;
    closeSync(fd);
    this.descriptors.delete(path);
    spareDescriptors = (spareDescriptors ?? 0) + 1;
  }
}
