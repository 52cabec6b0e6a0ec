import { useEffect, useEffectEvent, useRef, useState } from "react";
import { api } from "@/components/data/api";
import { useAction, type Action } from "@/components/data/use-action";
import type { DemoName, ExecutionSummary, Leg } from "@/lib/contract";
import { demoOf } from "@/lib/present/comparison";
import { useCompareParams } from "./search-params";

/** The first half whose second is due. It is not in the address, since opening a link should start nothing. */
const DUE_KEY = "limitproof.demo";

interface Half {
  demo: DemoName;
  engine: string | undefined;
  leg: Leg;
}

interface Demo {
  start: Action<Half>;
  stop: Action;
  /** The demo on the screen, from the press of its button to the end of its second half. */
  running: DemoName | null;
}

/** Runs a demo's halves one after the other. It follows the address, so it goes on after a reload. */
export function useDemo(a: ExecutionSummary | null, b: ExecutionSummary | null): Demo {
  const [params, setParams] = useCompareParams();
  const [due, setDue] = useState(() => sessionStorage.getItem(DUE_KEY));
  useEffect(() => (due ? sessionStorage.setItem(DUE_KEY, due) : sessionStorage.removeItem(DUE_KEY)), [due]);

  // An answer that comes after the reader has gone elsewhere must not pull them back.
  const place = useRef<object>(null);
  useEffect(() => {
    place.current = {};
    return () => void (place.current = null);
  }, [params.a, params.recorded]);
  const stopped = useRef(false);
  const start = useAction(async (half: Half) => {
    const from = place.current;
    stopped.current = false;
    const { id } = await api.startDemo(half).finally(() => setDue(null));
    if (stopped.current) await api.killExecution(id);
    if (place.current !== from) return;
    if (half.leg === "control" && !stopped.current) setDue(id);
    await setParams(half.leg === "control" ? { a: id, b: null, recorded: null } : { b: id });
  });

  const shown = a && demoOf(a);
  const waiting = due !== null && params.a === due && !params.b;
  const ended = waiting && a?.state === "finished";
  const goOn = useEffectEvent(() => {
    if (a?.outcome === "exited" && shown) start.run({ demo: shown, engine: a.engine, leg: "limited" });
  });
  useEffect(() => {
    if (ended) goOn();
  }, [ended, start.pending]);

  const live = [a, b].flatMap((side) => (side && side.state !== "finished" && demoOf(side) ? side.id : []));
  const stop = useAction(() => {
    stopped.current = true;
    setDue(null);
    return Promise.all(live.map((id) => api.killExecution(id)));
  });
  const underWay = live.length > 0 || (ended && a.outcome === "exited");
  return { start, stop, running: start.pending ? (start.input?.demo ?? null) : underWay ? shown : null };
}
