import { formatList, LIMITS, type LimitName } from "@/lib/contract";

const IN_A_SENTENCE: Partial<Record<LimitName, string>> = { cpu: "CPU", cpuset: "CPU pinning", pids: "process" };

/** "CPU limit", "memory and process limits". */
export function formatLimitList(names: readonly LimitName[]): string {
  const words = names.map((name) => IN_A_SENTENCE[name] ?? LIMITS[name].title.toLowerCase());
  return `${formatList(words)} ${names.length === 1 ? "limit" : "limits"}`;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
