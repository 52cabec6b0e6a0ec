import { createParser } from "eventsource-parser";
import { errorBodySchema, HEARTBEAT_MS, messageOf } from "../contract";
import { ApiError } from "./api-error";

export interface ClientOptions {
  /** Where limitproof serves. The default is the page's own origin in a browser, else `http://127.0.0.1:4780`. */
  url?: string;
  /** Sent as a bearer token. A signed-in browser needs none. */
  token?: string;
  fetch?: typeof fetch;
}

export interface CallOptions {
  signal?: AbortSignal;
}

export type Query = Record<string, string | string[] | number | boolean | null | undefined>;

/** A Blob or a stream is sent as it is read, so it need not fit in memory. */
export type FileBody = string | Uint8Array | Blob | ReadableStream<Uint8Array>;

export interface RequestOptions extends CallOptions {
  query?: Query;
  body?: unknown;
  /** Instead of a JSON body. */
  bytes?: FileBody;
  headers?: Record<string, string>;
}

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

const DEFAULT_URL = "http://127.0.0.1:4780";
const SILENCE_MS = 3 * HEARTBEAT_MS;

/** A template tag that keeps each value inside its own segment: route`/executions/${id}`. */
export function route(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

/** HTTP to `/api/v1`: addresses, the token, errors and server-sent events. It knows no route. */
export class Transport {
  private readonly base: string;

  constructor(private readonly options: ClientOptions = {}) {
    const origin = options.url ?? (typeof document === "undefined" ? DEFAULT_URL : "");
    this.base = origin.replace(/\/+$/, "");
  }

  url(path: string, query: Query = {}): string {
    const search = new URLSearchParams();
    for (const [name, value] of Object.entries(query)) {
      for (const each of [value ?? []].flat()) search.append(name, String(each));
    }
    return `${this.base}/api/v1${path}${search.size > 0 ? `?${search.toString()}` : ""}`;
  }

  /** The response of a call that succeeded, with its body unread. */
  async send(
    method: Method,
    path: string,
    { query, body, bytes, headers, signal }: RequestOptions = {},
  ): Promise<Response> {
    const { token, fetch: fetcher = fetch } = this.options;
    const response = await fetcher(this.url(path, query), {
      method,
      signal,
      body: body === undefined ? (bytes as RequestInit["body"]) : JSON.stringify(body),
      // To be able to follow a redirect, fetch would keep a copy of all that it has sent.
      ...(bytes !== undefined && { duplex: "half", redirect: "error", window: null }),
      headers: {
        ...(token ? { authorization: `Bearer ${token}` } : {}),
        ...(body === undefined ? {} : { "content-type": "application/json" }),
        ...headers,
      },
    }).catch((error: unknown) => this.fail(error, signal));
    if (response.ok) return response;
    const parsed = errorBodySchema.safeParse(await response.json().catch(() => null));
    if (!parsed.success) throw this.badResponse(response);
    throw new ApiError(parsed.data.error.code, parsed.data.error.message, response.status);
  }

  async json<T>(method: Method, path: string, options: RequestOptions = {}): Promise<T> {
    const response = await this.send(method, path, options);
    if (!response.headers.get("content-type")?.includes("json")) throw this.badResponse(response);
    return (await response.json().catch((error: unknown) => this.fail(error, options.signal))) as T;
  }

  /** Server-sent events as `{type, data}`. Leaving the loop closes the connection; three missed heartbeats fail it. */
  async *stream<T extends { type: string; data: unknown }>(
    path: string,
    options: RequestOptions = {},
  ): AsyncGenerator<T, void> {
    const own = new AbortController();
    const signal = options.signal ? AbortSignal.any([options.signal, own.signal]) : own.signal;
    const unlessSilent = async <R>(wait: Promise<R>): Promise<R> => {
      const timer = setTimeout(() => own.abort(new Error(`no answer for ${SILENCE_MS / 1000} s`)), SILENCE_MS);
      return wait.catch((error: unknown) => this.fail(error, options.signal)).finally(() => clearTimeout(timer));
    };
    const messages: T[] = [];
    const parser = createParser({
      onEvent: ({ event, data }) => messages.push({ type: event, data: JSON.parse(data) as unknown } as T),
    });
    try {
      const headers = { accept: "text/event-stream", ...options.headers };
      const response = await unlessSilent(this.send("GET", path, { ...options, headers, signal }));
      if (!response.body || !response.headers.get("content-type")?.includes("event-stream")) {
        throw this.badResponse(response);
      }
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let chunk = await unlessSilent(reader.read()); !chunk.done; chunk = await unlessSilent(reader.read())) {
        parser.feed(chunk.value);
        yield* messages.splice(0);
      }
    } finally {
      own.abort();
    }
  }

  private get server(): string {
    return this.base ? `limitproof at ${this.base}` : "limitproof";
  }

  private fail(error: unknown, signal: AbortSignal | undefined): never {
    signal?.throwIfAborted();
    if (error instanceof ApiError) throw error;
    const reason = messageOf((error instanceof Error && error.cause) || error) || "no connection";
    const message = `Cannot reach ${this.server} (${reason}). Check that it is running.`;
    throw new ApiError("unreachable", message, null, { cause: error });
  }

  private badResponse({ status }: Response): ApiError {
    const message = `Expected ${this.server}, but something else answered with HTTP ${status}. Check the address and any proxy.`;
    return new ApiError("bad-response", message, status);
  }
}
