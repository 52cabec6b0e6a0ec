import { sandboxIdOf } from "../monitor/observed";
import type { Recording } from "../store/recording";
import type { FoundImage } from "./find-image";
import type { Pool } from "./pool";
import { unmetLimits } from "./refusal";
import type { Sandbox } from "./sandbox";
import type { Stopper } from "./stopper";

const DISCARDED = {
  code: "warm-sandbox-discarded",
  message: "A warm sandbox no longer held its limits, so it was removed unused and a new one was made.",
};

export interface SandboxWish {
  recording: Recording;
  stopper: Stopper;
  pool: Pool;
  /** False makes a sandbox for this execution alone. */
  usePool: boolean;
  /** Hears of each sandbox as soon as it is under way, so that it is removed whatever happens next. */
  onSandbox: (made: Promise<Sandbox>) => void;
}

export interface Verified {
  sandbox: Sandbox;
  /** Why the code must not go in, or null. */
  unmet: ReturnType<typeof unmetLimits>;
  /** Has the pool replace it. */
  refill?: () => void;
}

/** Gets a sandbox and records its verdicts, which are read now, however long it has waited. */
export async function verifiedSandbox(wish: SandboxWish, { name, image }: FoundImage): Promise<Verified> {
  const { recording, stopper, pool } = wish;
  const { request } = recording.execution;
  const plan = { image, limits: request.limits, runtime: request.runtime };
  const verify = async (made: Promise<Sandbox>): Promise<Verified> => {
    wish.onSandbox(made);
    const sandbox = await stopper.unlessStopped(made);
    sandbox.verifier.set("kernel", await stopper.unlessStopped(sandbox.source.evidenceAtRelease()));
    return { sandbox, unmet: unmetLimits(sandbox.verifier.verdicts(), request, ["not-enforced", "unverified"]) };
  };

  const { warm, refill } = wish.usePool ? pool.take(plan, name) : {};
  let verified = warm && (await verify(warm).catch(() => undefined));
  stopper.signal.throwIfAborted();
  if (verified?.unmet) {
    recording.addEvent({ type: "notice", data: DISCARDED });
    await verified.sandbox.remove();
  }
  if (!verified || verified.unmet) verified = await verify(pool.make(plan));

  const { containerId, name: containerName, verifier } = verified.sandbox;
  const identity = { sandboxId: sandboxIdOf(containerId), containerId, containerName, imageId: image.Id };
  recording.update({ ...identity, request: { ...request, image: name }, verdicts: verifier.verdicts() });
  return { ...verified, refill: verified.unmet ? undefined : refill };
}
