import type { AttentionKind, ServiceKey, ServiceName } from "../contract";

export const ATTENTION_WORDS: Record<AttentionKind, string> = {
  down: "Down",
  "oom-killed": "Out of memory",
  frozen: "Frozen",
  restarting: "Restarting",
  unhealthy: "Unhealthy",
  throttled: "Throttled",
  "near-limit": "Near its limit",
};

/** "shop/web", or the name alone. */
export function serviceTitle({ group, name }: ServiceName): string {
  return group === null ? name : `${group}/${name}`;
}

/** The address of a service's page, showing the time since `from` if that is given. */
export function serviceHref({ engine, group, name }: ServiceKey, from?: string): string {
  const query = new URLSearchParams({ engine, ...(group !== null && { group }), name, ...(from && { from }) });
  return `/services?${query.toString()}`;
}
