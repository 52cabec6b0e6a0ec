import type { Maker } from "../engine/container";

export const INSTANCE_LABEL = "limitproof.owner";
export const CONNECTION_LABEL = "limitproof.session";

export function labelsOf({ instanceId, connectionId }: Maker): Record<string, string> {
  return { [INSTANCE_LABEL]: instanceId, [CONNECTION_LABEL]: connectionId };
}

export function makerOf(labels: Record<string, string> | null | undefined): Maker | null {
  const instanceId = labels?.[INSTANCE_LABEL];
  return instanceId ? { instanceId, connectionId: labels[CONNECTION_LABEL] ?? "" } : null;
}

/** The engine's filter for the containers that one server made. */
export const madeBy = (instanceId: string): string => `${INSTANCE_LABEL}=${instanceId}`;
