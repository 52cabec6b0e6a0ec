import { globMatches, imageMatches } from "./patterns";
import type { ContainerIdentity } from "./policy";

/** Every field that is given must match, by any one of its patterns. */
export type ContainerMatch = Partial<Record<"engine" | "name" | "image" | "label", string[]>>;

function labelMatches(pattern: string, labels: Record<string, string>): boolean {
  const [, name = "", value = "*"] = /^([^=]*)(?:=(.*))?$/s.exec(pattern) ?? [];
  return Object.entries(labels).some(([key, text]) => globMatches(name, key) && globMatches(value, text));
}

/** Patterns for the names of the labels that a rule looks at. One that looks at any label names none. */
export function labelsNamedBy({ label = [] }: ContainerMatch): string[] {
  return label.map((pattern) => pattern.replace(/=.*/s, "")).filter((name) => /[^*]/.test(name));
}

export function containerMatches(match: ContainerMatch, container: ContainerIdentity): boolean {
  const engines = [container.engine, ...(container.engineAliases ?? [])];
  return (
    (match.engine?.some((pattern) => engines.some((name) => globMatches(pattern, name))) ?? true) &&
    (match.name?.some((pattern) => globMatches(pattern, container.name)) ?? true) &&
    (match.image?.some((pattern) => imageMatches(pattern, container.image)) ?? true) &&
    (match.label?.some((pattern) => labelMatches(pattern, container.labels)) ?? true)
  );
}
