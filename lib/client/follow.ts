import type { Execution, ExecutionEvent, ExecutionMessage } from "../contract";
import { ApiError } from "./api-error";
import type { CallOptions } from "./transport";

export interface FollowOptions extends CallOptions {
  /** Output, verdict changes and notices. The next one waits for a promise that this returns. */
  onEvent?: (event: ExecutionEvent) => unknown;
  /** The execution so far, whenever more than its usage has changed. */
  onChange?: (execution: Execution) => unknown;
}

const PAUSES_MS = [250, 1000, 2000];

/** A proxy answers for a server that is away with a 5xx of its own. */
const mayPass = (error: unknown): boolean =>
  error instanceof ApiError && (error.status === null || error.status === 429 || error.status >= 500);

export async function follow(
  watch: () => AsyncIterable<ExecutionMessage>,
  { onEvent, onChange }: FollowOptions,
): Promise<Execution> {
  let seen = 0;
  for (let failures = 0; ; failures++) {
    try {
      // Each stream starts from the first event.
      for await (const message of watch()) {
        if (message.type === "heartbeat") failures = 0;
        if (message.type === "execution") {
          if (message.data.state === "finished") return message.data;
          onChange?.(message.data);
        }
        for (const event of message.type === "events" ? message.data.items : []) {
          if (event.seq <= seen) continue;
          seen = event.seq;
          await onEvent?.(event);
        }
      }
      throw new ApiError("unreachable", "The stream ended before the execution did.");
    } catch (error) {
      const pause = PAUSES_MS[failures];
      if (pause === undefined || !mayPass(error)) throw error;
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
}
