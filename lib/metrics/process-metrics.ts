import { existsSync, readdirSync } from "node:fs";
import { Counter, Gauge, type Registry } from "prom-client";

const DESCRIPTORS = "/proc/self/fd";

/** prom-client's own set fails promtool, and wakes the process a hundred times a second to time the event loop. */
export function addProcessMetrics(registry: Registry): void {
  const registers = [registry];
  const gauge = (name: string, help: string, read: () => number): Gauge =>
    new Gauge({
      name,
      help,
      registers,
      collect() {
        this.set(read());
      },
    });
  gauge("process_start_time_seconds", "When the process started.", () => performance.timeOrigin / 1000);
  gauge("process_resident_memory_bytes", "Resident memory.", () => process.memoryUsage.rss());
  gauge("nodejs_heap_size_used_bytes", "JavaScript heap in use.", () => process.memoryUsage().heapUsed);
  if (existsSync(DESCRIPTORS)) gauge("process_open_fds", "Open descriptors.", () => readdirSync(DESCRIPTORS).length);
  new Counter({
    name: "process_cpu_seconds_total",
    help: "User and system CPU time.",
    registers,
    collect() {
      const { user, system } = process.cpuUsage();
      this.reset();
      this.inc((user + system) / 1e6);
    },
  });
}
