import { LimitproofError, messageOf, type LimitName, type Limits } from "../contract";
import { limitsRefusedBy, REGISTRY } from "../limits/registry";
import { settingsFor } from "../limits/settings";
import type { WatchedSandbox } from "./watched-sandbox";

function refusal({ parts }: WatchedSandbox, message: string): LimitproofError {
  const needed = limitsRefusedBy(message).map((name) => REGISTRY[name].controller);
  const cause = parts.session.host.controllers.find(({ name, cause }) => cause && needed.includes(name))?.cause;
  return new LimitproofError("engine-error", cause?.message ?? `The engine would not change the limits: ${message}`);
}

/** Changes a running sandbox's limits on an admin's word. The new values are then verified like any others. */
export function throttle(sandbox: WatchedSandbox, changes: Partial<Limits>, by: string): Promise<void> {
  const { session, recording, verifier } = sandbox.parts;
  return sandbox.verify(async () => {
    const limits = { ...recording.execution.request.limits, ...changes };
    // The engine wants memory and swap together.
    const names = Object.keys(changes).flatMap((name) => (name === "memory" ? [name, "swap"] : name)) as LimitName[];
    const { HostConfig } = settingsFor({ limits, engine: session.facts, scratchPaths: [], disks: [] }, names);

    // A container that has a quota and a period takes no NanoCpus.
    const { CpuQuota, CpuPeriod } = (await session.engine.inspect(sandbox.containerId))?.HostConfig ?? {};
    if (changes.cpu && (CpuQuota || CpuPeriod)) {
      Object.assign(HostConfig, { NanoCpus: 0, CpuQuota: Math.round(changes.cpu * (CpuPeriod || 100_000)) });
    }

    const warnings = await session.engine.update(sandbox.containerId, HostConfig).catch((error: unknown) => {
      throw refusal(sandbox, messageOf(error));
    });
    await sandbox.readRecord(by);
    const dropped = warnings.find((warning) => limitsRefusedBy(warning).some((name) => name in changes));
    if (dropped) throw refusal(sandbox, dropped);
    if (recording.execution.kind === "observed") return;
    verifier.setAsks({ by: "request", limits });
    sandbox.noteLimits(limits, by);
  });
}
