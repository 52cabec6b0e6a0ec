import type { ContainerEvent } from "../engine/container";
import { deferred } from "../util/deferred";
import { within } from "../util/timeout";
import { OOM_REPORT_MS } from "./oom-watch";
import { KILLED_EXIT_CODE } from "./outcome";

/** After one of these, an OOM report is of another run, or never comes. */
const CLOSES_A_RUN: ContainerEvent["type"][] = ["started", "stopped", "removed"];

/** An engine can announce an OOM after the end that it caused, and its record of the container then shows none. */
export class LateOomReports {
  private readonly awaited = new Map<string, (reported: boolean) => void>();

  /** Give it each event as it arrives. Resolves to true for the end of a killed container that such a report follows. */
  async follows(event: ContainerEvent): Promise<boolean> {
    const { type, containerId } = event;
    if (type === "oom" || CLOSES_A_RUN.includes(type)) this.awaited.get(containerId)?.(type === "oom");
    if (event.type !== "ended" || event.exitCode !== KILLED_EXIT_CODE) return false;

    const { promise, resolve } = deferred<boolean>();
    this.awaited.set(containerId, resolve);
    const reported = await within(OOM_REPORT_MS, promise);
    if (this.awaited.get(containerId) === resolve) this.awaited.delete(containerId);
    return reported ?? false;
  }
}
