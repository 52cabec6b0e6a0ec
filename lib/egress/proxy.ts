import { createServer, STATUS_CODES, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import {
  formatDestination,
  INVALID_HOST,
  isListed,
  parseDestination,
  type Destination,
  type EgressRefusal,
} from "../contract";
import { describeRefusal } from "../present/egress";
import { Call } from "./call";
import { forward, parseTarget } from "./forward";
import { routeTo, type RouterOptions } from "./router";
import { tunnel } from "./tunnel";
import type { Turns } from "./turns";

const NO_DESTINATION: Destination = { host: INVALID_HOST, port: 0 };

/** Only the code, since a message can name an address or a password that the program should not learn. */
function codeOf(error: unknown): string | null {
  const { code } = (error ?? {}) as { code?: unknown };
  return typeof code === "string" && code !== "ABORT_ERR" ? code : null;
}

/** Most clients show only the status line of a tunnel that failed, so that says it all too. */
function answer(client: Duplex, status: number, text: string): void {
  const body = `limitproof: ${text}.\n`;
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}: ${text}`,
    "Content-Type: text/plain",
    `Content-Length: ${body.length}`,
    "Connection: close",
  ];
  client.end(`${head.join("\r\n")}\r\n\r\n${body}`).resume();
}

/** The HTTP proxy of one sandbox. It listens on nothing: its connections come from that sandbox's relay alone. */
export class Proxy {
  private readonly server: Server;
  private readonly served = new WeakSet<Duplex>();
  private calls = 0;

  constructor(
    private readonly options: RouterOptions & { maxConnections: number },
    private readonly turns: Turns,
  ) {
    // A client may close its half of the connection once it has sent its request.
    this.server = Object.assign(createServer({ requireHostHeader: false }), { httpAllowHalfOpen: true });
    this.server.on("connect", ({ url = "" }: IncomingMessage, client: Duplex, head: Buffer) => {
      if (head.length > 0) client.unshift(head);
      this.serve(client, parseDestination(url), (call) => tunnel(call, client));
    });
    this.server.on("request", (asked: IncomingMessage, response: ServerResponse) => {
      const target = parseTarget(asked.url ?? "");
      this.serve(asked.socket, target?.destination ?? null, async (call) => {
        if (target) await forward(call, target, asked, response);
      });
    });
  }

  accept(client: Duplex): void {
    client.on("error", () => {});
    this.server.emit("connection", client);
  }

  /** A connection gets one request, so that the cap on connections bounds the sockets that the server opens too. */
  private serve(client: Duplex, destination: Destination | null, carryOut: (call: Call) => Promise<void>): void {
    if (this.served.has(client)) return void client.destroy();
    this.served.add(client);
    const serving = destination ? this.decide(client, destination, carryOut) : this.refuse(client, NO_DESTINATION);
    serving.catch(() => client.destroy());
  }

  /** The one decision, for every method. */
  private async decide(
    client: Duplex,
    destination: Destination,
    carryOut: (call: Call) => Promise<void>,
  ): Promise<void> {
    const { options, turns } = this;
    if (!isListed(options.hosts, destination)) return this.refuse(client, destination, "not-listed");
    if (this.calls >= options.maxConnections) return this.refuse(client, destination, "connection-cap");
    const closed = new AbortController();
    client.once("close", () => closed.abort());
    this.calls++;
    try {
      const cap = await turns.during((tally) => tally.admit(destination));
      if (cap) return await this.refuse(client, destination, cap);
      const route = await routeTo(destination, options).catch(async (error: unknown) => {
        await turns.during((tally) => tally.allow(destination));
        throw error;
      });
      if ("refused" in route) return await this.refuse(client, destination, route.refused);
      await turns.during((tally) => tally.allow(destination));
      closed.signal.throwIfAborted();
      await carryOut(new Call(destination, route, closed.signal, turns));
    } catch (error) {
      const code = codeOf(error);
      if (code === null) throw error;
      await turns.during((tally) => tally.fail(destination, code));
      answer(client, 502, `${formatDestination(destination)} is allowed, but could not be reached (${code})`);
    } finally {
      this.calls--;
    }
  }

  private async refuse(
    client: Duplex,
    destination: Destination,
    reason: EgressRefusal = "invalid-host",
  ): Promise<void> {
    await this.turns.during((tally) => tally.refuse(destination, reason));
    // That cap passes by itself, and clients try again after a 503.
    answer(client, reason === "connection-cap" ? 503 : 403, describeRefusal(destination, reason));
  }
}
