import { ERROR_STATUS, type ErrorCode, type LiveMessage } from "@/lib/contract";
import { recorded, recordedExecution, type Recorded } from "./recorded";

export interface Call {
  /** As in "POST /executions". */
  route: string;
  query: URLSearchParams;
  headers: Headers;
  body: unknown;
}

type Message = { type: string; data: unknown };
/** Gives the JSON to answer with, or a whole Response. If it throws, the reply is lost. */
type Answer = (call: Call) => unknown;

export function refusal(code: ErrorCode, message: string): Response {
  return Response.json({ error: { code, message } }, { status: ERROR_STATUS[code] });
}

/** Stands in for `fetch` in rendering tests. It answers as the recorded server did, until a test says otherwise. */
export class ReplayServer {
  readonly calls: Call[] = [];
  private readonly answers = new Map<string, Answer>();
  private readonly open = new Map<ReadableStreamDefaultController<Uint8Array>, string>();

  constructor() {
    for (const [path, json] of Object.entries(recorded.answers)) this.on(`GET ${path}`, () => json);
    for (const name of Object.keys(recorded.streams) as (keyof Recorded["streams"])[]) {
      const execution = recordedExecution(name);
      this.on(`GET /executions/${execution.id}`, () => execution);
      this.stream(`/executions/${execution.id}/stream`, recorded.streams[name], execution.state === "finished");
    }
    this.snapshot({});
  }

  on(route: string, answer: Answer): void {
    this.answers.set(route, answer);
  }

  /** Changes what the live stream opens with. */
  snapshot(changes: Partial<Recorded["snapshot"]>): void {
    this.stream("/events", [{ type: "snapshot", data: { ...recorded.snapshot, ...changes } }]);
  }

  stream(path: string, messages: readonly Message[], ends = false): void {
    this.on(`GET ${path}`, () => {
      let own: ReadableStreamDefaultController<Uint8Array>;
      const body = new ReadableStream<Uint8Array>({
        start: (controller) => {
          own = controller;
          for (const message of messages) controller.enqueue(encode(message));
          if (ends) controller.close();
          else this.open.set(controller, path);
        },
        cancel: () => void this.open.delete(own),
      });
      return new Response(body, { headers: { "content-type": "text/event-stream" } });
    });
  }

  /** Sends a message to all who follow a stream. */
  send(message: LiveMessage): void;
  send(message: Message, path: string): void;
  send(message: Message, path = "/events"): void {
    for (const [controller, followed] of this.open) if (followed === path) controller.enqueue(encode(message));
  }

  /** Breaks every open stream. */
  hangUp(): void {
    for (const controller of this.open.keys()) controller.error(new TypeError("terminated"));
    this.open.clear();
  }

  callsTo(route: string): Call[] {
    return this.calls.filter((call) => call.route === route);
  }

  readonly fetch = async (address: RequestInfo | URL, init: RequestInit = {}): Promise<Response> => {
    const url = new URL(address instanceof Request ? address.url : address, location.href);
    const call: Call = {
      route: `${init.method ?? "GET"} ${url.pathname.replace("/api/v1", "")}`,
      query: url.searchParams,
      headers: new Headers(init.headers),
      body: typeof init.body === "string" ? JSON.parse(init.body) : init.body,
    };
    this.calls.push(call);
    const answer = this.answers.get(call.route);
    const result = answer ? await answer(call) : refusal("not-found", `Nothing is recorded for ${call.route}`);
    return result instanceof Response ? result : Response.json(result ?? {});
  };
}

function encode({ type, data }: Message): Uint8Array {
  return new TextEncoder().encode(`event: ${type}\ndata: ${JSON.stringify(data)}\n\n`);
}
