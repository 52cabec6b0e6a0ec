import { limitsWith, type Controller, type ControllerName, type Fix, type Host } from "@/lib/contract";
import { formatLimitList } from "@/lib/present/verdict-words";

/** Without one of these the default profile is refused. The others matter only to those who ask for them. */
const ESSENTIAL: readonly ControllerName[] = limitsWith("gauged");

/** The controllers that one fix would bring back. */
export interface Fault {
  /** Follows the engine's name: "cannot enforce CPU limits". */
  predicate: string;
  essential: boolean;
  controllers: Controller[];
  causes: string[];
  fix: Fix | null;
}

export function isEssential({ name, status }: Controller): boolean {
  return ESSENTIAL.includes(name) && status !== "unknown";
}

export function essentialFirst(controllers: readonly Controller[]): Controller[] {
  return controllers.toSorted((a, b) => Number(ESSENTIAL.includes(b.name)) - Number(ESSENTIAL.includes(a.name)));
}

function predicateOf(controllers: Controller[]): string {
  if (controllers.every(({ name }) => name === "seccomp")) return "does not filter system calls by default";
  const named = controllers.some(isEssential) ? controllers.filter(isEssential) : controllers;
  const limits = formatLimitList(named.flatMap((controller) => controller.limits)).replace(/limit$/, "limits");
  return `${controllers.every(({ status }) => status === "unknown") ? "may not" : "cannot"} enforce ${limits}`;
}

/** What is wrong with a host, the gravest first. */
export function faultsOf(host: Host): Fault[] {
  const byFix = new Map<string, Controller[]>();
  for (const controller of essentialFirst(host.controllers).filter(({ status }) => status !== "available")) {
    const key = JSON.stringify(controller.fix ?? controller.cause);
    byFix.set(key, [...(byFix.get(key) ?? []), controller]);
  }
  return [...byFix.values()]
    .map((controllers) => ({
      predicate: predicateOf(controllers),
      essential: controllers.some(isEssential),
      controllers,
      causes: [...new Set(controllers.flatMap(({ cause }) => cause?.message ?? []))],
      fix: controllers[0]?.fix ?? null,
    }))
    .sort((a, b) => Number(b.essential) - Number(a.essential));
}

export function hostHref(engine: string): string {
  return `/host?engine=${encodeURIComponent(engine)}`;
}
