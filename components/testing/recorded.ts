import type { Execution, ExecutionMessage, LiveMessage } from "@/lib/contract";
import fixture from "./fixtures/recorded.json";

/** What a real server answered, on a healthy engine `ok` and on `no-cpu`. `npm run record:screens` makes it anew. */
export interface Recorded {
  snapshot: Extract<LiveMessage, { type: "snapshot" }>["data"];
  /** The JSON of each GET, by its path under /api/v1. */
  answers: Record<string, object>;
  /** Each execution's whole stream. The last two are observed containers that were still running. */
  streams: Record<
    "passed" | "failed" | "timedOut" | "oomKilled" | "refused" | "waived" | "brief" | "noSuchCpu" | "web" | "unlimited",
    ExecutionMessage[]
  >;
}

export const recorded = fixture as unknown as Recorded;

/** A recorded execution as it was last seen. */
export function recordedExecution(name: keyof Recorded["streams"]): Execution {
  const last = recorded.streams[name].findLast((message) => message.type === "execution");
  if (!last) throw new Error(`The recording of ${name} has no execution`);
  return last.data;
}
