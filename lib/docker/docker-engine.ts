import { messageOf, type EngineFacts, type Fix, type Host, type LimitName, type Limits } from "../contract";
import type { ContainerEvent, ContainerRecord, LogLine, LogRange, Maker, StatsReading } from "../engine/container";
import type { Engine, PullOptions, Refusal } from "../engine/engine";
import type { OutputListener, Process } from "../engine/process";
import type { Image, SandboxSpec, StartedSandbox } from "../engine/sandbox";
import { HostSource } from "../kernel/host-source";
import { hasEnded, seesAnEngineProcess } from "../kernel/process";
import type { HostKernel, RawEvidence } from "../kernel/source";
import { limitsRefusedBy } from "../limits/docker/binding";
import { settingsFor } from "../limits/docker/settings";
import { BackgroundTasks } from "../util/background-tasks";
import type { Logger } from "../util/logger";
import type { DockerApi } from "./api";
import { compileBytecode, compiledName, isCompiledFrom } from "./bytecode";
import type { Connection } from "./connect";
import { toEvent, toRecord } from "./containers";
import type { Endpoint } from "./discovery";
import { hostEvidence } from "./evidence";
import { frameReader } from "./frames";
import { probeDefaults } from "./host/daemon-defaults";
import { inspectHost } from "./host/inspect-host";
import { labelsOf, madeBy, makerOf } from "./labels";
import { logLines } from "./log-lines";
import { toProcess } from "./process";
import { pull, pullRemedy } from "./pull";
import { isSameDaemon } from "./same-daemon";
import { SandboxStarter } from "./sandbox-starter";
import { statsCounters, statsEvidence } from "./stats";

export interface DockerOptions {
  dataDir: string;
  log: Logger;
}

/** Docker or Podman, which has one host. The interface says what each method does. */
export class DockerEngine implements Engine {
  readonly facts: EngineFacts;
  readonly hasCgroups: boolean;
  readonly hasSlowStats: boolean;
  private readonly api: DockerApi;
  private readonly labels: Record<string, string>;
  private readonly closing = new AbortController();
  private readonly starter: SandboxStarter;
  private readonly compilations: BackgroundTasks;
  private readonly evidence = new WeakMap<Host, RawEvidence[]>();
  private host: Host | undefined;
  private defaults: Promise<RawEvidence[]> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly endpoint: Endpoint,
    private readonly maker: Maker,
    { dataDir, log }: DockerOptions,
  ) {
    ({ api: this.api, facts: this.facts } = connection);
    this.hasCgroups = this.facts.cgroupDriver !== "none";
    this.hasSlowStats = this.facts.product === "podman";
    this.labels = labelsOf(maker);
    const closed = this.closing.signal;
    this.starter = new SandboxStarter({ ...connection, labels: this.labels, dataDir, log, closed });
    this.compilations = new BackgroundTasks((image, problem) => {
      if (!closed.aborted) log.info({ image, problem }, "cannot compile an image's bytecode");
    });
  }

  ping(timeoutMs: number): Promise<void> {
    return this.api.ping(timeoutMs);
  }

  close(): void {
    this.closing.abort();
    this.api.close();
  }

  async isSameAs(other: Engine): Promise<boolean> {
    return other instanceof DockerEngine && isSameDaemon(this.connection, other.connection);
  }

  async readHosts(): Promise<[Host]> {
    return [(this.host = await inspectHost({ ...this.connection, endpoint: this.endpoint, labels: this.labels }))];
  }

  evidenceOn(host: Host): RawEvidence[] {
    const evidence = this.evidence.get(host) ?? hostEvidence(this.facts, host, this.endpoint.url);
    this.evidence.set(host, evidence);
    return evidence;
  }

  probeDefaults(): Promise<RawEvidence[]> {
    return (this.defaults ??= probeDefaults({ ...this.connection, labels: this.labels }));
  }

  async watch(signal: AbortSignal): Promise<AsyncIterable<ContainerEvent>> {
    const [events, { hostName }] = [await this.api.events(signal), this.facts];
    return (async function* () {
      for await (const raw of events) {
        const event = toEvent(raw, hostName);
        if (event) yield event;
      }
    })();
  }

  async listRunning(): Promise<string[]> {
    return (await this.api.list()).map(({ Id }) => Id);
  }

  async listStopped(): Promise<{ containerId: string; clean: boolean }[]> {
    return (await this.api.list({ all: true }))
      .filter(({ State }) => State !== "running" && State !== "paused")
      .map(({ Id, Status }) => ({ containerId: Id, clean: Status.startsWith("Exited (0)") }));
  }

  async listOwn(): Promise<{ containerId: string; maker: Maker }[]> {
    const own = await this.api.list({ all: true, label: madeBy(this.maker.instanceId) });
    return own.map(({ Id, Labels }) => ({ containerId: Id, maker: makerOf(Labels) ?? this.maker }));
  }

  sandboxIdOf(containerId: string): string {
    return containerId.slice(0, 16);
  }

  async describe(containerId: string): Promise<ContainerRecord | null> {
    const record = await this.api.inspect(containerId);
    return record && toRecord(record, this.facts.hostName);
  }

  async *stats(containerId: string, signal: AbortSignal): AsyncIterable<StatsReading> {
    const { product } = this.facts;
    for await (const frame of await this.api.stats(containerId, signal)) {
      const counters = statsCounters(frame, product);
      if (counters) yield { counters, evidence: product === "docker" ? statsEvidence(frame) : [] };
    }
  }

  async followOutput(
    record: ContainerRecord,
    since: Date,
    onOutput: OutputListener,
    signal: AbortSignal,
  ): Promise<void> {
    const read = record.tty
      ? (bytes: Buffer) => onOutput("stdout", bytes)
      : frameReader((stream, bytes) => stream !== "daemon" && onOutput(stream, bytes));
    for await (const chunk of await this.api.logs(record.id, since, signal)) read(chunk);
  }

  async *readLog(record: ContainerRecord, range: LogRange, signal: AbortSignal): AsyncIterable<LogLine> {
    yield* logLines(await this.api.pastLogs(record.id, range, signal), record.tty);
  }

  async exec(containerId: string, argv: string[]): Promise<Process> {
    return toProcess(await this.api.exec(containerId, argv));
  }

  async resize(containerId: string, limits: Limits, changed: LimitName[]): Promise<Refusal | null> {
    // The engine wants memory and swap together.
    const names = changed.flatMap((name): LimitName[] => (name === "memory" ? [name, "swap"] : [name]));
    const { HostConfig } = settingsFor({ limits, engine: this.facts, scratchPaths: [], disks: [] }, names);
    // A container that has a quota and a period takes no NanoCpus.
    const { CpuQuota, CpuPeriod } = (await this.api.inspect(containerId))?.HostConfig ?? {};
    if (changed.includes("cpu") && limits.cpu && (CpuQuota || CpuPeriod)) {
      Object.assign(HostConfig, { NanoCpus: 0, CpuQuota: Math.round(limits.cpu * (CpuPeriod || 100_000)) });
    }

    const isAboutChange = (warning: string): boolean => limitsRefusedBy(warning).some((name) => changed.includes(name));
    const message = await this.api.update(containerId, HostConfig).then((all) => all.find(isAboutChange), messageOf);
    return message === undefined ? null : { limits: limitsRefusedBy(message), message };
  }

  stop(containerId: string): Promise<void> {
    return this.api.stop(containerId);
  }

  remove(containerId: string): Promise<void> {
    return this.api.remove(containerId);
  }

  listImages(): Promise<string[]> {
    return this.api.listImages();
  }

  openKernel({ id, pid: main, ownNetwork }: ContainerRecord, pid = main): HostKernel | null {
    const kernel = HostSource.open(pid, id);
    if (kernel?.seesProgram) kernel.countsTraffic = ownNetwork;
    return kernel;
  }

  hasEndedUnheard({ pid }: ContainerRecord): boolean {
    return this.host?.readFrom === "host" && hasEnded(pid) && seesAnEngineProcess();
  }

  /** For Docker Hub's Python, this is its copy with bytecode, once that has been made. */
  async findImage(name: string): Promise<Image | null> {
    const { api } = this;
    const tag = compiledName(name);
    const [image, copy] = await Promise.all([api.inspectImage(name), tag === null ? null : api.inspectImage(tag)]);
    if (!image) return null;
    const best = copy && isCompiledFrom(copy, image) ? copy : image;
    if (tag && best === image) this.compilations.start(tag, () => compileBytecode(api, image, tag, this.labels));
    return { id: best.Id, volumes: Object.keys(best.Config?.Volumes ?? {}), env: best.Config?.Env ?? [] };
  }

  pullImage(name: string, options?: PullOptions): Promise<void> {
    return pull(this.api, name, options);
  }

  pullRemedy(name: string, problem: string, starter: boolean): Fix {
    return pullRemedy(name, problem, starter);
  }

  async startSandbox<T>(spec: SandboxSpec, greet: (started: StartedSandbox) => Promise<T>): Promise<T> {
    return this.starter.start({ spec, greet, host: this.host ?? (await this.readHosts())[0] });
  }
}
