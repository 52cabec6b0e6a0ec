import { useMutation, type UseMutationResult } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { api } from "@/components/data/api";
import { setUrlParams } from "@/components/data/url-params";
import type { DemoName, Execution } from "@/lib/contract";

export interface DemoWish {
  demo: DemoName;
  engine: string | undefined;
  /** An earlier first half, to run only the second against. */
  controlId?: string;
}

async function ending(execution: Execution, signal: AbortSignal): Promise<Execution> {
  let latest = execution;
  for await (const { type, data } of api.watchExecution(execution.id, { signal })) {
    if (type === "execution") latest = data;
  }
  return latest;
}

async function play({ demo, engine, controlId }: DemoWish, signal: AbortSignal): Promise<void> {
  let a = controlId;
  if (a === undefined) {
    const control = await api.startDemo({ demo, engine, leg: "control" }, { signal });
    setUrlParams({ a: (a = control.id), b: null, recorded: null });
    if ((await ending(control, signal)).outcome !== "exited") return;
  }
  const limited = await api.startDemo({ demo, engine, leg: "limited" }, { signal });
  setUrlParams({ a, b: limited.id, recorded: null });
  await ending(limited, signal);
}

/** Runs a demo's halves one after the other, and puts each in the address as it starts. */
export function useDemo(): UseMutationResult<void, Error, DemoWish> {
  const running = useRef<AbortController>(null);
  // Otherwise it would go on to change the address of another screen.
  useEffect(() => () => running.current?.abort(), []);
  return useMutation({ mutationFn: (wish) => play(wish, (running.current = new AbortController()).signal) });
}
