import type { Host } from "../../contract";
import { diagnose } from "./diagnose";
import { readHost, type HostTarget } from "./read-host";

/** Diagnoses an engine's host. It never throws: what cannot be read is `unknown`, with the reason. */
export async function inspectHost(target: HostTarget): Promise<Host> {
  return diagnose(await readHost(target), new Date().toISOString());
}
