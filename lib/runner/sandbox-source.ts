import type { ContainerRecord } from "../engine/engine";
import type { Counters } from "../kernel/counters";
import { HostSource } from "../kernel/host-source";
import { InsideFiles, isPlainRuntime, type Shown } from "../kernel/inside";
import type { Found, KernelSource } from "../kernel/source";
import type { Session } from "../monitor/session";
import { EVIDENCE_LOST_MS } from "../monitor/watched-sandbox";
import type { Holder } from "./holder";

const ofProcess = ({ key }: Found): boolean => key.startsWith("proc/");
/** A process can only ever tighten these, and must not be able to make them unreadable. */
const setAtRelease = ({ key }: Found): boolean => key === "proc/status" || key === "proc/uid_map";
/** Evidence that comes in the same order is seen to be unchanged, and is not judged again. */
const byKey = (a: Found, b: Found): number => (a.key < b.key ? -1 : 1);

export interface SourceParts {
  session: Session;
  record: ContainerRecord;
  holder: Holder;
  /** The launcher's number on the engine's host, and inside the sandbox. */
  pids: { host: number; inside: number };
  /** False when the program has the rights with which it could speak for the holder. */
  holderIsSafe: boolean;
}

/** A managed sandbox's kernel files: from the host where it can be, and otherwise through the holder. */
export class SandboxSource implements KernelSource {
  readonly from: "host" | "inside";
  private readonly holderOnHost: HostSource | null;
  private readonly programOnHost: HostSource | null;
  private readonly inside: { atRelease: InsideFiles; running: InsideFiles } | null;
  private readonly showEvidence?: () => Promise<Shown | null>;
  private readonly showCounters?: () => Promise<Shown | null>;
  private fixed: Found[] = [];
  private lastInside = { found: [] as Found[], at: 0 };
  private released = false;

  constructor(private readonly parts: SourceParts) {
    const { session, record, holder, pids } = parts;
    const { cgroupVersion, cgroupDriver } = session.facts;
    this.holderOnHost = HostSource.open(record.State.Pid, record.Id);
    this.programOnHost = this.holderOnHost?.seesProgram ? HostSource.open(pids.host, record.Id) : null;
    this.from = this.holderOnHost?.seesCgroups ? "host" : "inside";

    const trustCgroups = this.from === "inside" && cgroupDriver !== "none" && isPlainRuntime(record.HostConfig.Runtime);
    const files = (pid: number): InsideFiles => new InsideFiles(cgroupVersion, pid, trustCgroups);
    this.inside =
      this.from === "host" && this.programOnHost ? null : { atRelease: files(pids.inside), running: files(1) };
    if (!this.inside) return;
    holder.prepareShows({ evidence: this.inside.running.evidencePaths, counters: this.inside.running.counterPaths });
    this.showEvidence = () => holder.showPrepared("evidence");
    if (trustCgroups) this.showCounters = () => holder.showPrepared("counters");
  }

  /** Reads the process that is about to become the program. */
  async evidenceAtRelease(): Promise<Found[]> {
    const { inside, parts } = this;
    const fromHost = (await (this.programOnHost ?? this.holderOnHost)?.evidence()) ?? [];
    const fromInside = inside ? inside.atRelease.evidence(await parts.holder.show(inside.atRelease.evidencePaths)) : [];
    const found = this.merge(fromHost, fromInside);
    this.fixed = found.filter(setAtRelease);
    this.lastInside = { found: fromInside, at: performance.now() };
    return found.sort(byKey);
  }

  /** The code is in the sandbox from here on. */
  markReleased(): void {
    this.released = true;
  }

  async evidence(): Promise<Found[] | null> {
    const ofHolder = this.holderOnHost ? await this.holderOnHost.evidence() : [];
    const shown = this.inside && this.trustsHolder ? await this.showEvidence?.() : undefined;
    // A reader that is starved, as under gVisor, must not hide what the host's cgroups still say.
    if (!ofHolder || (shown === null && this.from === "inside")) return null;
    if (shown !== null) {
      this.lastInside = { found: (shown && this.inside?.running.evidence(shown)) ?? [], at: performance.now() };
    }
    // The program's own cgroups count while they can be read: someone may have moved it out of the sandbox's.
    const ofProgram = (await this.programOnHost?.evidence()) ?? ofHolder;
    const fromHost = [...ofProgram.filter((item) => !ofProcess(item)), ...ofHolder.filter(ofProcess)];
    const found = this.merge(
      fromHost,
      performance.now() - this.lastInside.at < EVIDENCE_LOST_MS ? this.lastInside.found : [],
    );
    return [...this.fixed, ...found.filter((item) => !setAtRelease(item))].sort(byKey);
  }

  async counters(): Promise<Counters | null> {
    if (this.from === "host") return (await this.holderOnHost?.counters()) ?? null;
    const shown = this.trustsHolder ? await this.showCounters?.() : null;
    return (shown && this.inside?.running.counters(shown, performance.now())) ?? null;
  }

  close(): void {
    this.holderOnHost?.close();
    this.programOnHost?.close();
  }

  private get trustsHolder(): boolean {
    return !this.released || this.parts.holderIsSafe;
  }

  private merge(fromHost: Found[], fromInside: Found[]): Found[] {
    const cgroups = (this.from === "host" ? fromHost : fromInside).filter((item) => !ofProcess(item));
    return [...cgroups, ...(this.programOnHost ? fromHost : fromInside).filter(ofProcess)];
  }
}
