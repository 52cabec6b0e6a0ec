import { setTimeout as sleep } from "node:timers/promises";
import type { ContainerRecord } from "../engine/container";
import type { HostKernel } from "../kernel/source";
import type { Unavailable } from "../limits/unavailable";
import type { EngineConnection } from "./engine-connection";
import { CONFIRM_MS } from "./live-sandbox";
import type { Verifier } from "./verifier";

/** The runtime may still be setting the process up when the engine says that it has started. */
const SETTLE = { tries: 10, everyMs: 20 };

export interface FirstReading {
  kernel: HostKernel | null;
  /** Set when the process has ended and the engine does not say so yet: the reason to give if it never does. */
  reasonIfStillRunning: Unavailable | null;
}

/** Gives the verifier an observed container's kernel evidence, and the reason for any that is lacking. */
export async function firstReading(
  verifier: Verifier,
  connection: EngineConnection,
  record: ContainerRecord | null,
): Promise<FirstReading> {
  if (!record?.running) {
    verifier.setUnavailable("ended-early");
    return { kernel: null, reasonIfStillRunning: null };
  }
  const isSameRun = (now: ContainerRecord | null): boolean =>
    Boolean(now?.running && now.startedAt === record.startedAt);
  const kernel = connection.engine.openKernel(record);
  let found = await kernel?.evidence();
  for (let tries = 1; kernel && !found && tries < SETTLE.tries; tries++) {
    await sleep(SETTLE.everyMs);
    found = await kernel.evidence();
  }
  if (found) verifier.set("kernel", found);
  if (verifier.verdicts().some(({ cause }) => cause?.code === "kernel-differs")) {
    await sleep(CONFIRM_MS);
    const again = await connection.engine.describe(record.id);
    if (again?.running) verifier.set("record", again.evidence);
    verifier.set("kernel", (await kernel?.evidence()) ?? found ?? []);
  }

  // A process can have a limit from its engine's defaults, which cover every exec, or have set it on itself alone.
  if (
    verifier.verdicts().some(({ limit, cause }) => limit === "noNewPrivileges" && cause?.code === "first-process-only")
  ) {
    verifier.set("defaults", await connection.engine.probeDefaults());
  }

  const reason = !kernel?.seesCgroups ? "other-host" : kernel.seesProgram ? "unreadable" : "other-runtime";
  const running = Boolean(found) || isSameRun(await connection.engine.describe(record.id));
  const unheard = running && !found && connection.engine.hasEndedUnheard(record);
  verifier.setUnavailable(running && !unheard ? reason : "ended-early");
  return { kernel, reasonIfStillRunning: unheard ? reason : null };
}
