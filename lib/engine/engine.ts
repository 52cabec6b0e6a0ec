import type { Cause, EngineFacts, EngineView, Fix, Host, LimitName, Limits } from "../contract";
import type { HostKernel, RawEvidence } from "../kernel/source";
import type { ContainerEvent, ContainerRecord, LogLine, LogRange, Maker, StatsReading } from "./container";
import type { OutputListener, Process } from "./process";
import type { Image, SandboxSpec, StartedSandbox } from "./sandbox";

/** An address at which an engine may answer. */
export interface EngineEndpoint extends Pick<EngineView, "name" | "url" | "origin" | "isDefault"> {
  /** Whatever the connection makes is marked as `maker`'s. */
  connect(maker: Maker): Promise<Engine>;
  /** Why connecting failed, or why the connection was lost, and what mends that. */
  explain(error: unknown): { cause: Cause; fix: Fix };
}

/** An engine's answer to a change of limits that it would not make. */
export interface Refusal {
  limits: LimitName[];
  message: string;
}

export interface PullOptions {
  onProgress?: (summary: string) => void;
  signal?: AbortSignal;
}

/** One connection to something that runs containers. A call that it refuses or never answers throws an EngineError. */
export interface Engine {
  readonly facts: EngineFacts;
  /** Its containers get cgroups of their own. Without those, stats and cgroup files describe something else. */
  readonly hasCgroups: boolean;
  /** Its stats come too seldom to be worth streaming where the kernel's counters can be read. */
  readonly hasSlowStats: boolean;

  ping(timeoutMs: number): Promise<void>;
  /** Fails every call in flight and drops every stream, so that nothing waits on an engine that has hung. */
  close(): void;
  /** Whether another connection leads to this same engine. */
  isSameAs(other: Engine): Promise<boolean>;

  /** Diagnoses each of its hosts. It never throws: what cannot be read is `unknown`, with the reason. */
  readHosts(): Promise<Host[]>;
  /** What every verdict on this host may need to know of it, and of the engine. */
  evidenceOn(host: Host): RawEvidence[];
  /** Evidence on what a container gets that asks for nothing. This may start one, so it is asked for only at need. */
  probeDefaults(): Promise<RawEvidence[]>;

  /** Resolves once the engine is listening, so that a list taken afterwards misses nothing. */
  watch(signal: AbortSignal): Promise<AsyncIterable<ContainerEvent>>;
  listRunning(): Promise<string[]>;
  /** The containers that have no process now. `clean` ones have exited with 0 and stay so. */
  listStopped(): Promise<{ containerId: string; clean: boolean }[]>;
  /** The containers that this server has made, running or not, through any connection. */
  listOwn(): Promise<{ containerId: string; maker: Maker }[]>;
  /** The short id by which the API knows a container. */
  sandboxIdOf(containerId: string): string;
  /** Null once the container is gone. */
  describe(containerId: string): Promise<ContainerRecord | null>;
  /** Reads the container's main process, or another by its number on the host. Null where the host's files are out of reach. */
  openKernel(record: ContainerRecord, pid?: number): HostKernel | null;
  /** Whether the host shows that the container's process has ended, which the engine hears of late. */
  hasEndedUnheard(record: ContainerRecord): boolean;
  stats(containerId: string, signal: AbortSignal): AsyncIterable<StatsReading>;
  /** Passes on a container's log from `since`, until the container ends or the signal aborts. */
  followOutput(record: ContainerRecord, since: Date, onOutput: OutputListener, signal: AbortSignal): Promise<void>;
  /** The lines that a container has logged so far, oldest first. Very long ones are cut. */
  readLog(record: ContainerRecord, range: LogRange, signal: AbortSignal): AsyncIterable<LogLine>;
  exec(containerId: string, argv: string[]): Promise<Process>;
  /** Applies the `changed` ones of `limits` to a running container. */
  resize(containerId: string, limits: Limits, changed: LimitName[]): Promise<Refusal | null>;
  stop(containerId: string): Promise<void>;
  /** Kills the container, and resolves once it is gone. */
  remove(containerId: string): Promise<void>;

  listImages(): Promise<string[]>;
  /** Null if the engine does not have it. */
  findImage(name: string): Promise<Image | null>;
  pullImage(name: string, options?: PullOptions): Promise<void>;
  /** What mends a pull that failed with this message. `starter` says that the starter image could stand in. */
  pullRemedy(name: string, problem: string, starter: boolean): Fix;

  /**
   * Starts a sandbox, and gives it to `greet`, which throws a RunFailure if the sandbox does not work. The engine may
   * then remove it and try another, without a setting that it suspects.
   */
  startSandbox<T>(spec: SandboxSpec, greet: (started: StartedSandbox) => Promise<T>): Promise<T>;
}
