import { statusField } from "../limits/parse/status";
import { READS } from "../limits/registry";
import { shellScript } from "../util/shell-script";
import { COUNTER_FILES, parseCounters, type CgroupVersion, type Counters } from "./counters";
import { excerpt } from "./excerpt";
import { kernelFile, type RawEvidence } from "./source";

/** Defines the shell function `show`, whose answer `parseShown` reads. */
export const SHOW_FUNCTION = shellScript("show");

/** A path's content, null if it is absent. A file that could not be read is left out. */
export type Shown = Map<string, string | null>;

export function parseShown(lines: readonly string[]): Shown {
  const shown: Shown = new Map();
  let path = "";
  for (const line of lines) {
    const [mark, rest] = [line.charAt(0), line.slice(1)];
    if (mark === "@" || mark === "!") shown.set((path = rest), mark === "@" ? "" : null);
    else if (mark === "?") shown.delete(path);
    else if (mark === "|" && typeof shown.get(path) === "string") shown.set(path, `${shown.get(path)}${rest}\n`);
  }
  return shown;
}

/** Which files to read inside a container, and what they say. */
export class InsideFiles {
  constructor(
    private readonly version: CgroupVersion,
    /** The process to judge, by its number inside. */
    private readonly pid: number,
    /** False where the cgroup files inside are not the container's own, or are a runtime's imitation. */
    private readonly trustCgroups: boolean,
  ) {}

  get evidencePaths(): string[] {
    const cgroup = this.trustCgroups ? READS[this.version].map((file) => this.cgroupPath(file)) : [];
    return [...cgroup, this.witness, ...this.procFiles.map((file) => this.procPath(file))];
  }

  get counterPaths(): string[] {
    return this.trustCgroups ? COUNTER_FILES[this.version].map((file) => this.cgroupPath(file)) : [];
  }

  evidence(shown: Shown): RawEvidence[] {
    const item = (key: string, path: string, cut: (raw: string) => string = (raw) => raw): RawEvidence[] => {
      const raw = shown.get(path);
      return raw === undefined ? [] : [{ ...kernelFile(key, path, raw === null ? null : cut(raw)), inside: true }];
    };
    const proc = this.procFiles.flatMap((file) =>
      item(`proc/${file}`, this.procPath(file), (raw) => excerpt(file, raw)),
    );
    // An absent file shows an absent limit only where the cgroup is mounted, and by Linux: gVisor has no NoNewPrivs.
    const witness = shown.get(this.witness);
    const linux = statusField(shown.get("/proc/self/status") ?? shown.get(this.procPath("status")) ?? "", "NoNewPrivs");
    if (!this.trustCgroups || !witness || linux === null) return proc;
    return [...READS[this.version].flatMap((file) => item(`cgroup/${file}`, this.cgroupPath(file))), ...proc];
  }

  counters(shown: Shown, clockMs: number): Counters {
    return parseCounters(this.version, (file) => shown.get(this.cgroupPath(file)) ?? null, clockMs);
  }

  /** From inside, uids are already the container's. */
  private get procFiles(): typeof READS.proc {
    return READS.proc.filter((file) => file !== "uid_map");
  }

  /** Exists in every cgroup but the host's root, which is what a container in the host's cgroup namespace sees. */
  private get witness(): string {
    return this.version === 1 ? "/sys/fs/cgroup/cpuacct/cpuacct.usage" : "/sys/fs/cgroup/cgroup.type";
  }

  private cgroupPath(file: string): string {
    return `/sys/fs/cgroup/${this.version === 1 ? `${file.slice(0, file.indexOf("."))}/` : ""}${file}`;
  }

  /** Mounts and network are the reader's own too, and its entry outlives the program's. */
  private procPath(file: string): string {
    return `/proc/${file === "status" ? this.pid : "self"}/${file}`;
  }
}
