import { sandboxIdOf } from "../monitor/observed";
import type { Recording } from "../store/recording";
import type { FoundImage } from "./find-image";
import { unmetLimits } from "./refusal";
import type { Sandbox } from "./sandbox";
import type { SandboxLease } from "./sandbox-lease";
import type { Stopper } from "./stopper";

const DISCARDED = {
  code: "warm-sandbox-discarded",
  message: "A warm sandbox no longer held its limits, so it was removed unused and a new one was made.",
};

export interface SandboxWish {
  recording: Recording;
  stopper: Stopper;
  lease: SandboxLease;
}

export interface Verified {
  sandbox: Sandbox;
  /** Why the code must not go in, or null. */
  unmet: ReturnType<typeof unmetLimits>;
}

/** Gets a sandbox and records its verdicts, which are read now, however long it has waited. */
export async function verifiedSandbox(wish: SandboxWish, { name, image, notice }: FoundImage): Promise<Verified> {
  const { recording, stopper, lease } = wish;
  const { request } = recording.execution;
  if (notice) recording.addEvent({ type: "notice", data: notice });
  const plan = { image, limits: request.limits, runtime: request.runtime };
  const verify = async (made: Promise<Sandbox>): Promise<Verified> => {
    const sandbox = await stopper.unlessStopped(made);
    sandbox.verifier.set("kernel", await stopper.unlessStopped(sandbox.source.evidenceAtRelease()));
    return { sandbox, unmet: unmetLimits(sandbox.verifier.verdicts(), request, ["not-enforced", "unverified"]) };
  };

  const warm = lease.takeWarm(plan, name);
  let verified = warm && (await verify(warm).catch(() => undefined));
  stopper.signal.throwIfAborted();
  if (verified?.unmet) {
    recording.addEvent({ type: "notice", data: DISCARDED });
    await verified.sandbox.remove();
  }
  if (!verified || verified.unmet) verified = await verify(lease.make(plan));

  const { containerId, name: containerName, verifier } = verified.sandbox;
  const identity = { sandboxId: sandboxIdOf(containerId), containerId, containerName, imageId: image.Id };
  recording.update({ ...identity, request: { ...request, image: name }, verdicts: verifier.verdicts() });
  return verified;
}
