import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { sum } from "./figures";

/** /proc counts CPU time in hundredths of a second on every architecture that Docker runs on. */
const TICK_MS = 10;

/** All cores' busy time, without idle, I/O wait and time stolen by a hypervisor. */
export function machineCpuMs(): number {
  const [user = 0, nice = 0, system = 0, , , irq = 0, softirq = 0] = readFileSync("/proc/stat", "utf8")
    .split(/\s+/, 8)
    .slice(1)
    .map(Number);
  return sum([user, nice, system, irq, softirq]) * TICK_MS;
}

export function processCpuMs(pid: number | undefined): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  return sum(fields.slice(11, 13).map(Number)) * TICK_MS;
}

export function residentMb(pid: number | undefined): number {
  return (Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024) / 1e6;
}

/** The percent of one core that each meter shows over the same stretch of time. */
export async function cpuPercents(ms: number, ...meters: (() => number)[]): Promise<number[]> {
  const [started, before] = [performance.now(), meters.map((meter) => meter())];
  await sleep(ms);
  return meters.map((meter, index) => (100 * (meter() - (before[index] ?? 0))) / (performance.now() - started));
}
