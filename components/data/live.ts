import { useEffect, useEffectEvent, useSyncExternalStore } from "react";
import type { EngineView, LiveMessage } from "@/lib/contract";
import { api } from "./api";
import { followStream } from "./follow-stream";
import { applyMessages, type LiveState } from "./live-state";

type Listener = (messages: readonly LiveMessage[]) => void;

const listeners = new Set<Listener>();
let state: LiveState | undefined;
let closeStream: (() => void) | undefined;

/** The first listener opens the tab's one live stream, and the last one closes it. */
function subscribe(listener: Listener): () => void {
  listeners.add(listener);
  closeStream ??= followStream({
    open: (signal) => api.watch({ signal }),
    receive: (messages) => {
      state = applyMessages(state, messages);
      for (const each of listeners) each(messages);
    },
  });
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    closeStream?.();
    [closeStream, state] = [undefined, undefined];
  };
}

/**
 * A part of the live state, or undefined before the first snapshot. The component renders again when that part changes,
 * so `select` must give a part as it is, or a plain value, and never build a new object.
 */
export function useLive<T>(select: (state: LiveState) => T): T | undefined {
  return useSyncExternalStore(
    subscribe,
    () => state && select(state),
    () => undefined,
  );
}

export function useEngines(): EngineView[] | undefined {
  return useLive(({ engines }) => engines);
}

/** Hears every message. A `snapshot` may follow a time with no stream, in which others went unheard. */
export function useLiveMessages(onMessage: (message: LiveMessage) => void): void {
  const hear = useEffectEvent(onMessage);
  useEffect(() => subscribe((messages) => messages.forEach((message) => hear(message))), []);
}
