import { setTimeout as sleep } from "node:timers/promises";
import type { ContainerRecord } from "../engine/engine";
import { setsNoNewPrivileges } from "../host/daemon-defaults";
import { HostSource } from "../kernel/host-source";
import { hasEnded, seesAnEngineProcess } from "../kernel/process";
import type { Unavailable } from "../limits/unavailable";
import { isRunning } from "./container-state";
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

/** A process can have no-new-privileges from its daemon, which covers every exec, or have set it on itself alone. */
async function readDaemonDefault(verifier: Verifier, session: Session): Promise<void> {
  const { cause } = verifier.verdicts().find(({ limit }) => limit === "noNewPrivileges") ?? {};
  if (cause?.code !== "first-process-only" || !(await setsNoNewPrivileges(session))) return;
  const path = "/proc/self/status of a container that asks for nothing";
  verifier.set("probe", [{ key: "engine/noNewPrivileges", source: "kernel", path, raw: "true" }]);
}

/** Gives the verifier an observed container's kernel evidence, and the reason for any that is lacking. */
export async function firstReading(
  verifier: Verifier,
  session: Session,
  record: ContainerRecord | null,
): Promise<FirstReading> {
  if (!isRunning(record)) {
    verifier.setUnavailable("ended-early");
    return { kernel: null, ifItLivesOn: null };
  }
  const isSameRun = (now: ContainerRecord | null): boolean =>
    isRunning(now) && now.State.StartedAt === record.State.StartedAt;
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
    if (isRunning(again)) verifier.setRecord(again);
    verifier.set("kernel", (await kernel?.evidence()) ?? found ?? []);
  }

  await readDaemonDefault(verifier, session);

  const reason = !kernel?.seesCgroups ? "other-host" : kernel.seesProgram ? "unreadable" : "other-runtime";
  const running = Boolean(found) || isSameRun(await session.engine.inspect(record.Id));
  // An engine hears of an exit late.
  const unheard = running && !found && endedHere(session, record.State.Pid);
  verifier.setUnavailable(running && !unheard ? reason : "ended-early");
  return { kernel, ifItLivesOn: unheard ? reason : null };
}
