import type { EngineConnection } from "../monitor/engine-connection";
import type { Recording } from "../store/recording";
import type { FoundImage } from "./image-finder";
import { unmetLimits } from "./refusal";
import type { PreparedSandbox } from "./prepared-sandbox";
import type { SandboxLease } from "./sandbox-lease";
import type { Stopper } from "./stopper";

const DISCARDED = {
  code: "warm-sandbox-discarded",
  message: "A warm sandbox no longer held its limits, so it was removed unused and a new one was made.",
};

export interface VerifyOptions {
  connection: EngineConnection;
  host: string | undefined;
  recording: Recording;
  stopper: Stopper;
  lease: SandboxLease;
}

export interface Verified {
  sandbox: PreparedSandbox;
  /** Why the code must not go in, or null. */
  unmet: ReturnType<typeof unmetLimits>;
}

/** Gets a sandbox and records its verdicts, which are read now, however long it has waited. */
export async function verifiedSandbox(options: VerifyOptions, { name, image, notice }: FoundImage): Promise<Verified> {
  const { connection, host, recording, stopper, lease } = options;
  const { request } = recording.execution;
  if (notice) recording.addEvent({ type: "notice", data: notice });
  const spec = { image, limits: request.limits, runtime: request.runtime, host };
  const verify = async (made: Promise<PreparedSandbox>): Promise<Verified> => {
    const sandbox = await stopper.unlessStopped(made);
    sandbox.verifier.set("kernel", await stopper.unlessStopped(sandbox.source.evidenceAtRelease()));
    return { sandbox, unmet: unmetLimits(sandbox.verifier.verdicts(), request, ["not-enforced", "unverified"]) };
  };

  const warm = lease.takeWarm(spec, name);
  let verified = warm && (await verify(warm).catch(() => undefined));
  stopper.signal.throwIfAborted();
  if (verified?.unmet) {
    recording.addEvent({ type: "notice", data: DISCARDED });
    await verified.sandbox.remove();
  }
  if (!verified || verified.unmet) verified = await verify(lease.make(spec));

  const { record, verifier } = verified.sandbox;
  recording.resolveRequest({ image: name });
  recording.place({
    host: record.host,
    engineFacts: connection.factsOn(record.host),
    sandboxId: connection.engine.sandboxIdOf(record.id),
    containerId: record.id,
    containerName: record.name,
    imageId: image.id,
    verdicts: verifier.verdicts(),
  });
  return verified;
}
