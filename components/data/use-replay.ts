import { useEffect } from "react";
import type { Execution, ExecutionEvent, ExecutionMessage, Sample } from "@/lib/contract";
import { api, queryClient } from "./api";
import { followStream } from "./follow-stream";
import { useStreamed } from "./use-streamed";

/** An execution with all that has been seen of it. */
export interface ReplayData {
  execution: Execution;
  events: ExecutionEvent[];
  samples: Sample[];
  /** It has finished, and nothing more will arrive. */
  complete: boolean;
}

type Entry = Omit<ReplayData, "execution"> & { execution: Execution | null; error: Error | null };
const EMPTY: Entry = { execution: null, events: [], samples: [], complete: false, error: null };

/** A stream that reconnects starts over, so only what is new is kept. */
function append<T>(known: T[], items: T[], position: (item: T) => number | string): T[] {
  const last = known.at(-1);
  const fresh = last === undefined ? items : items.filter((item) => position(item) > position(last));
  return fresh.length > 0 ? known.concat(fresh) : known;
}

function reduce(entry: Entry, { type, data }: ExecutionMessage): Entry {
  if (type === "execution") return { ...entry, execution: data, error: null };
  if (type === "events") return { ...entry, events: append(entry.events, data.items, (event) => event.seq) };
  if (type !== "samples") return entry;
  const execution = entry.execution && { ...entry.execution, usage: data.usage };
  return { ...entry, execution, samples: append(entry.samples, data.items, (sample) => sample.at) };
}

/** Follows one execution, live or finished. Its connection closes when the execution ends. */
export function useReplay(id: string | null): { replay: ReplayData | null; error: Error | null } {
  useEffect(() => {
    const read = (): Entry => queryClient.getQueryData<Entry>(["replay", id]) ?? EMPTY;
    const write = (entry: Entry): void => void queryClient.setQueryData(["replay", id], entry);
    if (id === null || read().complete) return;
    return followStream({
      open: (signal) => api.watchExecution(id, { signal }),
      receive: (messages) => write(messages.reduce(reduce, read())),
      refused: (error) => write({ ...read(), error }),
      settle: () => {
        write({ ...read(), complete: read().execution?.state === "finished" });
        return read().complete;
      },
    });
  }, [id]);
  const entry = useStreamed<Entry>(["replay", id]);
  return { replay: entry?.execution ? (entry as ReplayData) : null, error: entry?.error ?? null };
}
