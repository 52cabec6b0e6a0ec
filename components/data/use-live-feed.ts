import { useEffect, useEffectEvent } from "react";
import type { LiveMessage, Sandbox } from "@/lib/contract";
import { api, queryClient } from "./api";
import { followStream } from "./follow-stream";
import { ENGINES_KEY } from "./queries";
import { useStreamed } from "./use-streamed";

const SANDBOXES_KEY = ["sandboxes"];

function apply(sandboxes: Map<string, Sandbox>, { type, data }: LiveMessage): void {
  if (type === "snapshot") {
    sandboxes.clear();
    for (const sandbox of data.sandboxes) sandboxes.set(sandbox.id, sandbox);
    queryClient.setQueryData(ENGINES_KEY, data.engines);
  } else if (type === "engines") queryClient.setQueryData(ENGINES_KEY, data.items);
  else if (type === "sandbox") sandboxes.set(data.id, data);
  else if (type === "sandbox-removed") sandboxes.delete(data.id);
  else if (type === "samples") {
    for (const { id, sample } of data.items) {
      const sandbox = sandboxes.get(id);
      if (sandbox) sandboxes.set(id, { ...sandbox, sample });
    }
  }
}

/** Keeps `useEngines` and `useSandboxes` live. A tab holds one stream: call this or `useReplay`, once a screen. */
export function useLiveFeed(onMessage?: (message: LiveMessage) => void): void {
  const notify = useEffectEvent((message: LiveMessage) => onMessage?.(message));
  useEffect(() => {
    const stop = followStream({
      open: (signal) => api.watch({ signal }),
      receive: (messages) => {
        const sandboxes = new Map(queryClient.getQueryData<ReadonlyMap<string, Sandbox>>(SANDBOXES_KEY));
        for (const message of messages) {
          apply(sandboxes, message);
          notify(message);
        }
        queryClient.setQueryData(SANDBOXES_KEY, sandboxes);
      },
    });
    return () => {
      stop();
      queryClient.removeQueries({ queryKey: SANDBOXES_KEY });
    };
  }, []);
}

export function useSandboxes(): ReadonlyMap<string, Sandbox> | undefined {
  return useStreamed(SANDBOXES_KEY);
}
