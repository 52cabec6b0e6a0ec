import { setTimeout as sleep } from "node:timers/promises";
import type { ContainerRecord } from "../engine/engine";
import { HostSource } from "../kernel/host-source";
import { hasEnded, seesAnEngineProcess } from "../kernel/process";
import type { Unavailable } from "../limits/unavailable";
import type { Session } from "./session";
import type { Verifier } from "./verifier";
import { CONFIRM_MS } from "./watched-sandbox";

/** The runtime may still be setting the process up when the engine says that it has started. */
const SETTLE = { tries: 10, everyMs: 20 };

export interface FirstReading {
  kernel: HostSource | null;
  /** Set when the process has ended and the engine does not say so yet: the reason to give if it never does. */
  ifItLivesOn: Unavailable | null;
}

const endedHere = ({ host }: Session, pid: number): boolean =>
  host.readFrom === "host" && hasEnded(pid) && seesAnEngineProcess();

/** Gives the verifier an observed container's kernel evidence, and the reason for any that is lacking. */
export async function firstReading(
  verifier: Verifier,
  session: Session,
  record: ContainerRecord | null,
): Promise<FirstReading> {
  if (!record?.State.Running) {
    verifier.setUnavailable("ended-early");
    return { kernel: null, ifItLivesOn: null };
  }
  const kernel = HostSource.open(record.State.Pid, record.Id);
  let found = await kernel?.evidence();
  for (let tries = 1; kernel && !found && tries < SETTLE.tries; tries++) {
    await sleep(SETTLE.everyMs);
    found = await kernel.evidence();
  }
  if (found) verifier.set("kernel", found);
  if (verifier.verdicts().some(({ cause }) => cause?.code === "kernel-differs")) {
    await sleep(CONFIRM_MS);
    const again = await session.engine.inspect(record.Id);
    if (again?.State.Running) verifier.setRecord(again);
    verifier.set("kernel", (await kernel?.evidence()) ?? found ?? []);
  }

  const reason = !kernel?.seesCgroups ? "other-host" : kernel.seesProgram ? "unreadable" : "other-runtime";
  const running = Boolean(found ?? (await session.engine.inspect(record.Id))?.State.Running);
  // An engine hears of an exit late.
  const unheard = running && !found && endedHere(session, record.State.Pid);
  verifier.setUnavailable(running && !unheard ? reason : "ended-early");
  return { kernel, ifItLivesOn: unheard ? reason : null };
}
