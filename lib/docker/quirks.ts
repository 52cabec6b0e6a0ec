import type { DockerApi } from "./api";
import { isSnap, parseAccount } from "./host/engine-account";

/** The settings with which an engine has been seen to start no container, though it accepts them. */
export interface Quirks {
  /** Before Linux 6.9, the root of a user namespace may not write IPC sysctls. */
  refusesSysctl: boolean;
  /** The AppArmor profile of Docker's snap forbids the first exec under no-new-privileges. */
  snap: boolean;
}

export const SNAP_REFUSAL =
  "Docker's snap cannot start a container with no-new-privileges. Install docker-ce or docker.io in its place, or waive this limit.";

/** The quirks to try next after a sandbox failed to start with `tried`, or null if none would explain the failure. */
export async function suspectQuirk(api: DockerApi, tried: Quirks, problem: string): Promise<Quirks | null> {
  if (!tried.refusesSysctl && problem.includes("shm_rmid_forced")) return { ...tried, refusesSysctl: true };
  // On the snap the container dies after a start that succeeded, so the error depends on which call meets that first.
  const account = tried.snap ? null : await api.info().then(parseAccount, () => null);
  return account && isSnap(account) ? { ...tried, snap: true } : null;
}
