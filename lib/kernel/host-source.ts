import { existsSync } from "node:fs";
import { READS } from "../limits/registry";
import { cgroupPlaces, type CgroupPlaces } from "./cgroup-place";
import { networkCounters, parseCounters, type Counters } from "./counters";
import { excerpt } from "./excerpt";
import { OpenFiles, readKernelFile } from "./files";
import { mountEvidence } from "./host-mounts";
import { namespaceEvidence } from "./namespaces";
import { OtherProcesses } from "./other-processes";
import { readProcessState, seesContainerFiles, type ProcessState } from "./process";
import { sharedMemory } from "./shared-memory";
import { readShared } from "./shared-reads";
import { kernelFile, type HostKernel, type RawEvidence } from "./source";

/** The limits whose value in a parent also binds its children, and how each spells "none". */
const INHERITED = /^(cpu\.|pids\.|memory\..*(max|limit_in_bytes)$)/;
const NO_CEILING = /^(max|-1|\d{17,})\b/;

/** Reads a container's kernel files from the host, which needs no root. */
export class HostSource implements HostKernel {
  readonly from = "host";
  private readonly files = new OpenFiles();
  private readonly excerpts = new Map<string, { raw: string | null; found: RawEvidence }>();
  private readonly others = new OtherProcesses();
  private readonly lacking = new Set<string>();
  private ofMounts: RawEvidence[] = [];
  private closed = false;
  /** Set for a container whose network interfaces are its own. */
  countsTraffic = false;

  private constructor(
    private readonly pid: number,
    private readonly containerId: string,
    private readonly startTime: string,
    private membership: string,
    private places: CgroupPlaces,
    readonly seesProgram: boolean,
  ) {}

  /**
   * Null unless the PID is shown to be that container's. On a remote engine, on Docker Desktop, and when
   * limitproof runs in a container, the number belongs to another process or to none.
   */
  static open(pid: number, containerId: string): HostSource | null {
    try {
      const state = readProcessState(pid);
      const membership = readKernelFile(`/proc/${pid}/cgroup`);
      const mountinfo = readKernelFile(`/proc/${pid}/mountinfo`);
      if (!state || membership === null || mountinfo === null) return null;
      const places = cgroupPlaces(membership, readShared("/proc/self/mountinfo") ?? "", containerId);
      if (!places.namesContainer && !seesContainerFiles(mountinfo, containerId)) return null;
      return new HostSource(pid, containerId, state.startTime, membership, places, seesContainerFiles(mountinfo));
    } catch {
      return null;
    }
  }

  get seesCgroups(): boolean {
    return this.places.of("cpu.stat") !== undefined;
  }

  shares(file: string): boolean {
    return this.places.of(file)?.own === null;
  }

  evidence(): Promise<RawEvidence[] | null> {
    return this.whileAlive((state) => [
      ...this.cgroupEvidence(),
      ...(this.seesProgram ? this.procEvidence(state) : []),
    ]);
  }

  counters(): Promise<Counters | null> {
    const read = (file: string): string | null => {
      const own = this.places.of(file)?.own;
      if (!own) return null;
      return file.endsWith(".pressure") ? this.optional(`${own}/${file}`) : this.files.read(`${own}/${file}`);
    };
    try {
      if (this.closed) return Promise.resolve(null);
      // No check of the process is needed: a cgroup that has gone reads as nulls.
      const counters = parseCounters(this.places.version, read, performance.now());
      const traffic = this.countsTraffic && networkCounters(this.optional(`/proc/${this.pid}/net/dev`) ?? "");
      return Promise.resolve({ ...counters, ...traffic, sharedMemory: sharedMemory(this.places) });
    } catch {
      return Promise.resolve(null);
    }
  }

  close(): void {
    this.closed = true;
    this.files.close();
  }

  /** A kernel that was booted without PSI has its files, and refuses to read them. That must not cost the other counters. */
  private optional(path: string): string | null {
    if (this.lacking.has(path)) return null;
    try {
      const content = this.files.read(path);
      if (content === null) this.lacking.add(path);
      return content;
    } catch {
      this.lacking.add(path);
      return null;
    }
  }

  private state(): ProcessState | null {
    return readProcessState(this.pid, (path) => this.files.read(path));
  }

  /** The check comes after the read, so that a read which raced the exit is thrown away. */
  private whileAlive(read: (state: ProcessState) => RawEvidence[]): Promise<RawEvidence[] | null> {
    try {
      const before = this.closed ? null : this.state();
      if (!before || (before.starting && this.seesProgram)) return Promise.resolve(null);
      const found = read(before);
      const after = this.state();
      return Promise.resolve(after?.startTime === this.startTime && !after.exiting ? found : null);
    } catch {
      return Promise.resolve(null);
    }
  }

  private cgroupEvidence(): RawEvidence[] {
    const membershipPath = `/proc/${this.pid}/cgroup`;
    const membership = this.files.read(membershipPath) ?? "";
    if (membership !== this.membership && !this.state()?.exiting) {
      this.places = cgroupPlaces(
        (this.membership = membership),
        readShared("/proc/self/mountinfo") ?? "",
        this.containerId,
      );
      this.files.close();
    }

    return READS[this.places.version].flatMap((file) => {
      const key = `cgroup/${file}`;
      const place = this.places.of(file);
      if (place === undefined) return [];
      const own = place?.own
        ? kernelFile(key, `${place.own}/${file}`, this.files.read(`${place.own}/${file}`))
        : { ...kernelFile(key, membershipPath, null), raw: place?.line ?? "" };
      // An absent file shows an absent limit only if its cgroup is there, and not hidden by another mount.
      if (own.missing && place?.own && !existsSync(place.own)) return [];
      const above = (INHERITED.test(file) ? (place?.above ?? []) : []).flatMap((folder, index) => {
        const raw = readShared(`${folder}/${file}`);
        return raw === null || NO_CEILING.test(raw)
          ? []
          : kernelFile(`above/${index + 1}/${file}`, `${folder}/${file}`, raw);
      });
      return [own, ...above];
    });
  }

  private procEvidence({ parentPid }: ProcessState): RawEvidence[] {
    const ofFiles = READS.proc.map((file) => {
      const path = `/proc/${this.pid}/${file}`;
      // The others, if kept open, would go on showing a namespace that the process has left.
      const raw = file === "status" || file === "limits" ? this.files.read(path) : readKernelFile(path);
      const last = this.excerpts.get(file);
      if (last?.raw === raw) return last.found;
      const found = kernelFile(`proc/${file}`, path, raw === null ? null : excerpt(file, raw));
      this.excerpts.set(file, { raw, found });
      if (file === "mountinfo") this.ofMounts = mountEvidence(raw ?? "", readShared("/proc/self/mountinfo") ?? "");
      return found;
    });
    const cgroup = ["pids.max", "memory.stat", "cpu.stat"].map((file) => this.places.of(file)?.own).find(Boolean);
    const main = { pid: this.pid, status: this.excerpts.get("status")?.found.raw ?? "" };
    const ofOthers = cgroup ? this.others.evidence(cgroup, main) : [];
    return [...ofFiles, ...this.ofMounts, ...namespaceEvidence(this.pid, parentPid), ...ofOthers];
  }
}
