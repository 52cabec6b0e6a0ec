import type { ServerResponse } from "node:http";
import type { Context } from "hono";
import { HEARTBEAT_MS, MIB, PROXY_USER_PREFIX } from "../contract";
import type { ApiEnv } from "./route";

/** A viewer with more than this unread is dropped. It gets a fresh snapshot when it comes back. */
const MAX_UNREAD_BYTES = 4 * MIB;

/** Only the proxy knows that a user has signed out, so their stream is ended now and then, to pass through it again. */
const PROXY_STREAM_MS = 5 * 60_000;

export function encodeMessage({ type, data }: { type: string; data: unknown }): Buffer {
  return Buffer.from(`event: ${type}\ndata: ${JSON.stringify(data)}\n\n`);
}

/** Server-sent events to one viewer. Its route must then return RESPONSE_ALREADY_SENT. */
export class EventStream {
  readonly closed: Promise<void>;
  isOpen = true;
  private readonly response: ServerResponse;
  private snapshotBytes: number | undefined;

  constructor(http: Context<ApiEnv>) {
    const response = (this.response = http.env.outgoing);
    // The last header keeps nginx from holding events back.
    response.writeHead(200, {
      "content-type": "text/event-stream",
      "cache-control": "no-cache, no-transform",
      "x-accel-buffering": "no",
    });
    const endsAt = http.var.caller.name.startsWith(PROXY_USER_PREFIX) ? performance.now() + PROXY_STREAM_MS : Infinity;
    const heartbeat = setInterval(() => {
      if (!http.var.stillAllowed()) response.destroy();
      else if (performance.now() > endsAt) this.end();
      else if (!response.writableNeedDrain)
        this.write(encodeMessage({ type: "heartbeat", data: { at: new Date().toISOString() } }));
    }, HEARTBEAT_MS);
    const left = response.closed ? Promise.resolve() : new Promise((resolve) => response.once("close", resolve));
    this.closed = left.then(() => {
      this.isOpen = false;
      clearInterval(heartbeat);
    });
    if (http.req.method === "HEAD") this.end();
  }

  /** Never waits, so that one viewer delays no other. */
  write(message: Buffer): void {
    // The first message is a snapshot, which for some hundreds of sandboxes is past the cap by itself.
    this.snapshotBytes ??= message.length;
    if (this.response.writableLength > MAX_UNREAD_BYTES + this.snapshotBytes) this.response.destroy();
    else if (this.isOpen) this.response.write(message);
  }

  /** Resolves once the viewer has taken the message, or has left. */
  async send(message: { type: string; data: unknown }): Promise<void> {
    const { response } = this;
    this.write(encodeMessage(message));
    if (!this.isOpen || !response.writableNeedDrain) return;
    await new Promise<void>((resolve) => {
      const done = (): void => {
        response.off("drain", done).off("close", done);
        resolve();
      };
      response.on("drain", done).on("close", done);
    });
  }

  end(): void {
    this.isOpen = false;
    this.response.end();
  }
}
