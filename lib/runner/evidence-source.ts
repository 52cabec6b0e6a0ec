import type { ContainerRecord } from "../engine/container";
import type { Engine } from "../engine/engine";
import type { CgroupVersion, Counters } from "../kernel/counters";
import { InsideFiles } from "../kernel/inside";
import { EVIDENCE_LOST_MS, type KernelSource, type RawEvidence } from "../kernel/source";
import { runtimeKind } from "../limits/runtime";
import type { Holder } from "./holder";

const ofProcess = ({ key }: RawEvidence): boolean => key.startsWith("proc/");
const ofCgroups = (item: RawEvidence): boolean => !ofProcess(item);
/** A process can only ever tighten these, and must not be able to make them unreadable. */
const isFixedAtRelease = ({ key }: RawEvidence): boolean => key === "proc/status" || key === "proc/uid_map";
/** Evidence that comes in the same order is seen to be unchanged, and is not judged again. */
const byKey = (a: RawEvidence, b: RawEvidence): number => (a.key < b.key ? -1 : 1);

type HostReader = Pick<KernelSource, "evidence" | "counters" | "close">;
type HolderReader = Pick<Holder, "show" | "prepareShows" | "showPrepared">;

export interface InsideOptions {
  holder: HolderReader;
  launcherPid: { inside: number };
  cgroupVersion: CgroupVersion;
  /** False when the program has the rights with which it could forge the holder's answers. */
  holderIsIsolated: boolean;
}

/** A managed sandbox's kernel files. The launcher is read before its code goes in, and the holder from then on. */
export abstract class EvidenceSource implements KernelSource {
  abstract readonly from: "host" | "inside";
  protected released = false;
  private fixed: RawEvidence[] = [];

  /** Reads the process that is about to become the program. */
  async evidenceAtRelease(): Promise<RawEvidence[]> {
    const found = await this.readLauncher();
    this.fixed = found.filter(isFixedAtRelease);
    return found.toSorted(byKey);
  }

  /** The code is in the sandbox from here on. */
  markReleased(): void {
    this.released = true;
  }

  async evidence(): Promise<RawEvidence[] | null> {
    const found = await this.readRunning();
    return found && [...this.fixed, ...found.filter((item) => !isFixedAtRelease(item))].sort(byKey);
  }

  abstract counters(): Promise<Counters | null>;
  close(): void {}
  protected abstract readLauncher(): Promise<RawEvidence[]>;
  protected abstract readRunning(): Promise<RawEvidence[] | null>;
}

/** Everything is read from the host, where nothing in the sandbox can touch it. */
export class HostEvidence extends EvidenceSource {
  readonly from = "host";

  constructor(
    private readonly holder: HostReader,
    private readonly program: HostReader,
  ) {
    super();
  }

  counters(): Promise<Counters | null> {
    return this.holder.counters();
  }

  override close(): void {
    this.holder.close();
    this.program.close();
  }

  protected async readLauncher(): Promise<RawEvidence[]> {
    return (await this.program.evidence()) ?? [];
  }

  protected async readRunning(): Promise<RawEvidence[] | null> {
    const ofHolder = await this.holder.evidence();
    // The program's own cgroups count while they can be read: someone may have moved it out of the sandbox's.
    return (
      ofHolder && [...((await this.program.evidence()) ?? ofHolder).filter(ofCgroups), ...ofHolder.filter(ofProcess)]
    );
  }
}

/** The host is out of reach, so the holder reads everything, for as long as the program cannot forge its answers. */
export class InsideEvidence extends EvidenceSource {
  readonly from: EvidenceSource["from"] = "inside";
  private readonly ofHolder: InsideFiles;

  constructor(
    private readonly options: InsideOptions,
    private readonly trustCgroups: boolean,
  ) {
    super();
    this.ofHolder = new InsideFiles(options.cgroupVersion, 1, trustCgroups);
    options.holder.prepareShows({ evidence: this.ofHolder.evidencePaths, counters: this.ofHolder.counterPaths });
  }

  async counters(): Promise<Counters | null> {
    const shown = this.trustCgroups && this.trustsHolder ? await this.options.holder.showPrepared("counters") : null;
    return shown && this.ofHolder.counters(shown, performance.now());
  }

  protected async readLauncher(): Promise<RawEvidence[]> {
    const { cgroupVersion, launcherPid, holder } = this.options;
    const files = new InsideFiles(cgroupVersion, launcherPid.inside, this.trustCgroups);
    return files.evidence(await holder.show(files.evidencePaths));
  }

  protected async readRunning(): Promise<RawEvidence[] | null> {
    if (!this.trustsHolder) return [];
    const shown = await this.options.holder.showPrepared("evidence");
    return shown && this.ofHolder.evidence(shown);
  }

  private get trustsHolder(): boolean {
    return !this.released || this.options.holderIsIsolated;
  }
}

/** The runtime has a kernel of its own, as gVisor does. Only the host's cgroups count, and only the inside shows the process. */
export class SplitEvidence extends InsideEvidence {
  override readonly from = "host";
  private lastInside = { found: [] as RawEvidence[], at: 0 };

  constructor(
    private readonly host: HostReader,
    options: InsideOptions,
  ) {
    super(options, false);
  }

  override counters(): Promise<Counters | null> {
    return this.host.counters();
  }

  override close(): void {
    this.host.close();
  }

  protected override async readLauncher(): Promise<RawEvidence[]> {
    return this.joined((await this.host.evidence()) ?? [], await super.readLauncher());
  }

  protected override async readRunning(): Promise<RawEvidence[] | null> {
    const fromHost = await this.host.evidence();
    return fromHost && this.joined(fromHost, await super.readRunning());
  }

  /** A holder that is starved must not hide what the host's cgroups say, so its last answer stands for a while. */
  private joined(fromHost: RawEvidence[], fromInside: RawEvidence[] | null): RawEvidence[] {
    if (fromInside) this.lastInside = { found: fromInside, at: performance.now() };
    const isRecent = performance.now() - this.lastInside.at < EVIDENCE_LOST_MS;
    return [...fromHost.filter(ofCgroups), ...(isRecent ? this.lastInside.found : [])];
  }
}

export function chooseEvidenceSource(
  options: InsideOptions & {
    record: ContainerRecord;
    launcherPid: { onHost: number };
    engine: Pick<Engine, "hasCgroups" | "openKernel">;
  },
): EvidenceSource {
  const { record, launcherPid, engine } = options;
  const holder = engine.openKernel(record);
  if (!holder?.seesCgroups)
    return new InsideEvidence(options, engine.hasCgroups && runtimeKind(record.runtime) === "plain");
  const program = holder.seesProgram ? engine.openKernel(record, launcherPid.onHost) : null;
  return program ? new HostEvidence(holder, program) : new SplitEvidence(holder, options);
}
