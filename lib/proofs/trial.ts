import type { Cause, ControllerName, Execution, Fix, Host, Limits } from "../contract";
import { runtimeKind } from "../limits/runtime";

/** What one execution of a load did. The same reading serves the control and the limited leg. */
export interface Observation {
  /** `passed`: it did what the limit forbids. `stopped`: it failed in just the way that the limit causes. */
  kind: "passed" | "stopped" | "unclear";
  text: string;
  /** Why it is unclear, where that is known. */
  cause?: Cause;
}

/** How one limit is proved. */
export interface Trial {
  /** What the load tries, as a sentence. */
  load: string;
  /** A shell program that bounds its own time, memory and processes. */
  code: string | ((listener: string) => string);
  /** What both legs need, over the limits that every proof starts from. */
  shared?: Partial<Limits>;
  limited(control: Execution): Partial<Limits>;
  /** It measures speed or placement, so no other proof runs beside it. */
  alone?: true;
  /** A runtime with a kernel of its own, such as gVisor, hides what the load looks at. */
  needsHostKernel?: true;
  unavailable?: (host: Host) => { cause: Cause; fix: Fix | null } | null;
  observe(execution: Execution): Observation;
}

/** Sets `t` to hundredths of a second, with builtins alone. The 1 keeps "08" from reading as octal. */
export const CLOCK = "clock() { read -r t _ </proc/uptime || exit; t=$((${t%.*} * 100 + 1${t#*.} - 100)); }";

export const passed = (text: string): Observation => ({ kind: "passed", text });
export const stopped = (text: string): Observation => ({ kind: "stopped", text });
export const unclear = (text: string, cause?: Cause): Observation => ({ kind: "unclear", text, cause });

/** A failure that the load did not foresee, in its own last words. */
export function failed({ stderr, summary }: Execution): Observation {
  return unclear(stderr.trim().split("\n").at(-1)?.slice(0, 200) || summary);
}

/** The values of every `name=value` line that the load printed. */
export function said({ stdout }: Execution, name: string): string[] {
  return stdout.split("\n").flatMap((line) => (line.startsWith(`${name}=`) ? line.slice(name.length + 1) : []));
}

export function lastNumber(execution: Execution, name: string): number {
  return Number(said(execution, name).at(-1) ?? 0);
}

export function hasOwnKernel(runtime: string | null | undefined): boolean {
  return ["gvisor", "vm"].includes(runtimeKind(runtime));
}

/** For a limit that is in no default profile, and so is proved only where the host has it. */
export function missingController(host: Host, name: ControllerName): { cause: Cause; fix: Fix | null } | null {
  const { status, cause, fix = null } = host.controllers.find((controller) => controller.name === name) ?? {};
  return cause && status !== "unknown" ? { cause, fix } : null;
}
