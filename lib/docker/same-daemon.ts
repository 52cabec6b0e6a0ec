import { newId } from "../util/new-id";
import type { Connection } from "./connect";

/**
 * Whether two connections lead to one daemon. The id that an engine gives cannot tell: clones of a virtual machine
 * share Docker's, and Podman's changes with each call. So a volume is made through one, and looked for through the other.
 */
export async function isSameDaemon(a: Connection, b: Connection): Promise<boolean> {
  const [first, second] = [a, b].map(({ facts, dataRoot }) => `${facts.hostName} ${facts.version} ${dataRoot}`);
  if (first !== second) return false;
  const name = `limitproof-same-daemon-${newId()}`;
  // Watching one daemon twice does less harm than taking two for one, so a refusal counts as a no.
  return a.api.withVolume(name, () => b.api.hasVolume(name)).catch(() => false);
}
