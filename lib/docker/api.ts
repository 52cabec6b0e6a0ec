import type { Duplex, Readable } from "node:stream";
import type Docker from "dockerode";
import type { LogRange } from "../engine/container";
import { EngineError, nullOn } from "../engine/engine-error";
import { jsonLines } from "./json-lines";
import type { RegistryLogin } from "./registry-login";

export type DockerRecord = Docker.ContainerInspectInfo;
export type CreateRequest = Docker.ContainerCreateOptions;
export type DockerImage = Docker.ImageInspectInfo;

export interface DockerEvent {
  Action: string;
  Actor: { ID: string; Attributes?: Record<string, string> };
  timeNano: number;
}

export interface PullProgress {
  id?: string;
  status?: string;
  progressDetail?: { current?: number; total?: number };
}

/** A failure after the first byte arrives as a line, under status 200. API 1.48 deprecates `error`. */
interface LateFailure {
  error?: string;
  errorDetail?: { message?: string };
}

export interface Exec {
  /** Framed output, and the process's stdin. Never half close it: a Windows named pipe then drops the output. */
  stream: Duplex;
  inspect: () => Promise<{ Pid: number; Running: boolean; ExitCode: number | null }>;
}

/** Long enough for a loaded or emulated host; an engine that hangs is noticed sooner, by its ping. */
const CALL_TIMEOUT_MS = 120_000;
const OK = { 101: true, 200: true, 201: true, 204: true, 304: true };
const NOT_UPGRADED =
  "the connection was not upgraded; a proxy in front of the engine must pass on the Connection and Upgrade headers";

/** The calls that limitproof makes to Docker's API, which Podman serves too. Every failure is an EngineError. */
export class DockerApi {
  private readonly calls = new Set<AbortController>();
  private readonly sockets = new Set<Duplex>();

  constructor(private readonly docker: Docker) {}

  /** Fails every call in flight and drops every stream, so that nothing waits on an engine that has hung. */
  close(): void {
    for (const call of this.calls) call.abort();
    for (const socket of this.sockets) socket.destroy();
  }

  async ping(timeoutMs: number): Promise<void> {
    await this.call((abortSignal) => this.dial({ method: "GET", path: "/_ping", abortSignal }), timeoutMs);
  }

  /** The engine's own account of itself. Its shape differs between products, so callers parse it. */
  info(): Promise<unknown> {
    return this.call((abortSignal) => this.dial({ method: "GET", path: "/info", abortSignal }));
  }

  async list(options: { all?: boolean; label?: string } = {}): Promise<Docker.ContainerInfo[]> {
    const filters = JSON.stringify(options.label ? { label: [options.label] } : {});
    return this.call((abortSignal) => this.docker.listContainers({ all: options.all, filters, abortSignal }));
  }

  /** Null once the container is gone. */
  inspect(id: string): Promise<DockerRecord | null> {
    return this.call((abortSignal) => this.docker.getContainer(id).inspect({ abortSignal })).catch(nullOn(404));
  }

  /** Dials by itself because dockerode's createContainer drops the warnings, the only sign of a discarded limit. */
  async create(name: string, spec: CreateRequest): Promise<{ id: string; warnings: string[] }> {
    const created = await this.post<{ Id: string; Warnings?: string[] | null }>("/containers/create?", spec, { name });
    return { id: created.Id, warnings: created.Warnings ?? [] };
  }

  async start(id: string): Promise<void> {
    await this.post(`/containers/${id}/start`);
  }

  attach(id: string): Promise<Duplex> {
    // With the default body, dockerode can write its own options to the container's stdin.
    const query = { stream: true, stdin: true, stdout: true, stderr: true };
    return this.hijack({ path: `/containers/${id}/attach?`, options: { _query: query }, file: Buffer.alloc(0) });
  }

  async exec(id: string, command: string[], user?: string): Promise<Exec> {
    const attach = { AttachStdin: true, AttachStdout: true, AttachStderr: true };
    const { Id } = await this.post<{ Id: string }>(`/containers/${id}/exec`, { Cmd: command, User: user, ...attach });
    const stream = await this.hijack({ path: `/exec/${Id}/start`, options: { Detach: false, Tty: false } });
    return { stream, inspect: () => this.call((abortSignal) => this.docker.getExec(Id).inspect({ abortSignal })) };
  }

  /** Returns the engine's warnings. */
  async update(id: string, resources: object): Promise<string[]> {
    return (await this.post<{ Warnings?: string[] | null }>(`/containers/${id}/update`, resources)).Warnings ?? [];
  }

  async stop(id: string): Promise<void> {
    await this.post(`/containers/${id}/stop`).catch(nullOn(404));
  }

  /** Kills the container, deletes it with its anonymous volumes, and returns once it is gone. */
  async remove(id: string): Promise<void> {
    const container = this.docker.getContainer(id);
    try {
      await this.call((abortSignal) => container.remove({ force: true, v: true, abortSignal }));
    } catch (error) {
      // 409: auto-removal got there first.
      if (error instanceof EngineError && error.statusCode === 409) {
        await this.post(`/containers/${id}/wait?`, undefined, { condition: "removed" }).catch(nullOn(404));
      } else if (await this.inspect(id)) throw error;
    }
  }

  inspectImage(name: string): Promise<DockerImage | null> {
    const path = `/images/${name}/json`;
    return this.call((abortSignal) => this.dial<DockerImage>({ method: "GET", path, abortSignal })).catch(nullOn(404));
  }

  async listImages(): Promise<string[]> {
    const images = await this.call((abortSignal) => this.docker.listImages({ abortSignal }));
    return images.flatMap((image) => image.RepoTags ?? []).filter((tag) => !tag.startsWith("<none>"));
  }

  async pullImage(
    name: string,
    onProgress: (progress: PullProgress) => void,
    signal?: AbortSignal,
    login: RegistryLogin | null = null,
  ): Promise<void> {
    // dockerode adds the tag "latest"; without one the engine would pull every tag.
    const open = (abortSignal: AbortSignal): Promise<NodeJS.ReadableStream> =>
      this.docker.pull(name, { abortSignal, ...(login && { authconfig: login }) });
    await this.drain(await this.open(open, signal), onProgress);
  }

  /** Makes an image, named REPOSITORY:TAG, of a container's files. `changes` are Dockerfile lines. */
  async commit(id: string, name: string, changes: string[]): Promise<void> {
    const [repo, tag] = name.split(":");
    await this.post("/commit?", {}, { container: id, repo, tag, changes: changes.join("\n") });
  }

  /** Runs `look` while the engine has an empty volume of this name. */
  async withVolume<T>(name: string, look: () => Promise<T>): Promise<T> {
    await this.post("/volumes/create", { Name: name });
    try {
      return await look();
    } finally {
      await this.call((abortSignal) => this.dial({ method: "DELETE", path: `/volumes/${name}`, abortSignal }));
    }
  }

  hasVolume(name: string): Promise<boolean> {
    const found = this.call((abortSignal) => this.dial({ method: "GET", path: `/volumes/${name}`, abortSignal }));
    return found.catch(nullOn(404)).then(Boolean);
  }

  /** Makes an image from a tar of a root file system. `changes` are Dockerfile lines, such as ENV. */
  async importImage(name: string, tar: Readable, changes: string[] = []): Promise<void> {
    const query = new URLSearchParams([["fromSrc", "-"], ["repo", name], ...changes.map((line) => ["changes", line])]);
    const options = { method: "POST", path: `/images/create?${query.toString()}&`, file: tar, isStream: true };
    await this.drain(await this.open((abortSignal) => this.dial({ ...options, options: { _query: {} }, abortSignal })));
  }

  /** Resolves once the engine is listening, so that a list taken afterwards misses nothing. */
  async events(signal: AbortSignal): Promise<AsyncIterable<DockerEvent>> {
    const filters = { type: ["container" as const] };
    return jsonLines(await this.open((abortSignal) => this.docker.getEvents({ filters, abortSignal }), signal));
  }

  async stats(id: string, signal: AbortSignal): Promise<AsyncIterable<Partial<Docker.ContainerStats>>> {
    const container = this.docker.getContainer(id);
    const open = (abortSignal: AbortSignal): Promise<NodeJS.ReadableStream> =>
      container.stats({ stream: true, abortSignal } as { stream: true });
    return jsonLines(await this.open(open, signal));
  }

  /** Follows a container's log from `since`. The bytes are framed unless the container has a TTY. */
  logs(id: string, since: Date, signal: AbortSignal): Promise<AsyncIterable<Buffer>> {
    const options = { follow: true as const, stdout: true, stderr: true, since: since.getTime() / 1000 };
    return this.open((abortSignal) => this.docker.getContainer(id).logs({ ...options, abortSignal }), signal);
  }

  /** What a container has logged so far, each line after its time. dockerode's own call would hold all of it in memory. */
  pastLogs(id: string, { since, until, last }: LogRange, signal: AbortSignal): Promise<AsyncIterable<Buffer>> {
    const seconds = (time?: Date): string => (Math.max(0, time?.getTime() ?? 0) / 1000).toFixed(3);
    const range = { ...(since && { since: seconds(since) }), ...(until && { until: seconds(until) }) };
    const options = { stdout: true, stderr: true, timestamps: true, tail: last ?? "all", ...range };
    const request = { method: "GET", path: `/containers/${id}/logs?`, isStream: true, options };
    return this.open((abortSignal) => this.dial({ ...request, abortSignal }), signal);
  }

  private async drain(stream: AsyncIterable<Buffer>, onProgress?: (progress: PullProgress) => void): Promise<void> {
    for await (const line of jsonLines<PullProgress & LateFailure>(stream)) {
      const failure = line.errorDetail?.message ?? line.error;
      if (failure) throw EngineError.refusal(500, failure);
      onProgress?.(line);
    }
  }

  private async call<T>(run: (signal: AbortSignal) => Promise<T>, timeoutMs = CALL_TIMEOUT_MS): Promise<T> {
    const call = new AbortController();
    const timer = setTimeout(() => call.abort(), timeoutMs);
    this.calls.add(call);
    try {
      return await run(call.signal);
    } catch (error) {
      throw new EngineError(call.signal.aborted ? new Error("the engine did not answer") : error);
    } finally {
      clearTimeout(timer);
      this.calls.delete(call);
    }
  }

  /** A stream has no time limit: it lasts until it ends, `signal` aborts, or the engine is closed. */
  private async open(
    run: (signal: AbortSignal) => Promise<NodeJS.ReadableStream>,
    signal?: AbortSignal,
  ): Promise<Readable> {
    const call = new AbortController();
    const abort = (): void => call.abort();
    const forget = (): void => {
      this.calls.delete(call);
      signal?.removeEventListener("abort", abort);
    };
    this.calls.add(call);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    try {
      // Readers see errors through iteration; this listener covers the time before they start.
      return ((await run(call.signal)) as Readable).on("error", () => {}).once("close", forget);
    } catch (error) {
      forget();
      throw new EngineError(error);
    }
  }

  private async hijack(options: { path: string; options: object; file?: Buffer }): Promise<Duplex> {
    const socket = await this.call((abortSignal) =>
      this.dial<Duplex>({ ...options, method: "POST", hijack: true, isStream: true, abortSignal }),
    );
    // Without the upgrade the engine answers 200, and docker-modem hands over a response that cannot be written to.
    if (!socket.writable) {
      socket.on("error", () => {}).destroy();
      throw EngineError.refusal(502, NOT_UPGRADED);
    }
    this.sockets.add(socket);
    // A reset shows as "close", which every reader handles.
    return socket.on("error", () => {}).once("close", () => this.sockets.delete(socket));
  }

  private post<T>(path: string, body: object = {}, query: object = {}): Promise<T> {
    const options = { _body: body, _query: query };
    return this.call((abortSignal) => this.dial<T>({ method: "POST", path, options, abortSignal }));
  }

  private dial<T>(options: { path: string; [option: string]: unknown }): Promise<T> {
    return new Promise((resolve, reject) => {
      const request = { ...options, statusCodes: OK } as Parameters<Docker["modem"]["dial"]>[0];
      this.docker.modem.dial(request, (error, result) => (error ? reject(error) : resolve(result as T)));
    });
  }
}
