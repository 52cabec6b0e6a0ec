import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, get, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import type Docker from "dockerode";

/** What a real engine said of itself, and of one running container. */
export interface Answers {
  version: object;
  info: object;
  inspect: Docker.ContainerInspectInfo;
  stats: Docker.ContainerStats;
}

export async function record(url: string, containerId: string): Promise<Answers> {
  const ask = async <T>(path: string): Promise<T> => {
    const [response] = (await once(get({ socketPath: url.replace("unix://", ""), path }), "response")) as [
      IncomingMessage,
    ];
    return (await json(response)) as T;
  };
  const container = `/containers/${containerId}`;
  return {
    version: await ask("/version"),
    info: await ask("/info"),
    inspect: await ask(`${container}/json`),
    stats: await ask(`${container}/stats?stream=false`),
  };
}

/** Serves copies of the recorded container as one more engine, on a host whose files limitproof cannot read. */
export class RecordedEngine implements Disposable {
  readonly ids: string[];
  /** The containers whose stats say that their memory limit is gone. */
  readonly lost = new Set<string>();
  private readonly streams = new Map<ServerResponse, string>();
  private readonly server: Server = createServer((request, response) => this.answer(request.url ?? "", response));
  private readonly timer = setInterval(() => this.sendStats(), 1000);

  constructor(
    private readonly answers: Answers,
    readonly name: string,
    count: number,
  ) {
    this.ids = Array.from({ length: count }, (_, index) =>
      createHash("sha256").update(`${name}/${index}`).digest("hex"),
    );
  }

  async listen(path: string): Promise<{ url: string }> {
    await once(this.server.listen(path), "listening");
    return { url: `unix://${path}` };
  }

  [Symbol.dispose](): void {
    clearInterval(this.timer);
    this.server.close().closeAllConnections();
  }

  private answer(url: string, response: ServerResponse): void {
    const { version, info, inspect } = this.answers;
    const { pathname, search } = new URL(url.replace(/^\/v[\d.]+/, ""), "http://engine");
    const [, id = "", what] = /^\/containers\/(\w{64})\/(json|stats)$/.exec(pathname) ?? [];
    const send = (body: unknown, status = 200): void => void response.writeHead(status).end(JSON.stringify(body));
    if (pathname === "/_ping") response.end("OK");
    else if (pathname === "/version") send(version);
    else if (pathname === "/info") send({ ...info, Name: this.name });
    else if (pathname === "/events") response.flushHeaders();
    else if (pathname === "/images/json") send([]);
    else if (pathname === "/containers/json") {
      send(search.includes("label") ? [] : this.ids.map((Id) => ({ Id, State: "running", Status: "Up" })));
    } else if (what === "json") {
      send({ ...inspect, Id: id, Name: `/${this.name}-${this.ids.indexOf(id)}`, State: { ...inspect.State, Pid: 0 } });
    } else if (what === "stats") {
      this.streams.set(
        response.once("close", () => this.streams.delete(response)),
        id,
      );
      response.flushHeaders();
    } else send({ message: "not recorded" }, 404);
  }

  private sendStats(): void {
    const { stats } = this.answers;
    const now = Date.now();
    // A tenth of a core since an hour before the benchmark, and memory that moves.
    const cpu_usage = { ...stats.cpu_stats.cpu_usage, total_usage: Math.round((3_600_000 + performance.now()) * 1e5) };
    const frame = (limit: number): string =>
      `${JSON.stringify({
        ...stats,
        read: new Date(now).toISOString(),
        cpu_stats: { ...stats.cpu_stats, cpu_usage },
        memory_stats: { ...stats.memory_stats, limit, usage: stats.memory_stats.usage + (now % 1000) * 4096 },
      })}\n`;
    const [held, lost] = [Buffer.from(frame(stats.memory_stats.limit)), Buffer.from(frame(2 ** 50))];
    for (const [response, id] of this.streams) response.write(this.lost.has(id) ? lost : held);
  }
}
