import { metricLimit, METRICS, type Metric } from "@/lib/present/metrics";
import { formatDuration, plural, type ExecutionSummary } from "@/lib/contract";

/** Nearly every program is held back for an instant as it starts. */
const NOTICEABLE = { throttledMs: 500, shareOfRun: 0.2 };

export interface Effect {
  title: string;
  text: string;
}

/** What the limits that held did to a program, and what its author can do about it. */
export function limitEffects({ usage, verdicts, engineFacts, outcome, cause, request }: ExecutionSummary): Effect[] {
  const held = (metric: Metric): string | null => {
    const { status, value } = metricLimit(verdicts, metric);
    return status === "enforced" && value !== null ? METRICS[metric].formatLimit(value) : null;
  };
  const [cpu, memory, pids] = [held("cpu"), held("memory"), held("pids")];
  const { oomKills, forksRefused, throttledMs, wallMs } = usage;
  const cores = engineFacts?.cpus ?? 1;
  const seesTooMany = cpu && !request.limits.cpuset && cores > Math.ceil(request.limits.cpu ?? cores);
  const pools = seesTooMany
    ? ` Code that sizes a worker pool from the CPU count sees the host's ${cores} cores, not its own ${cpu}.`
    : "";

  const effects: Effect[] = [];
  if (outcome === "oom-killed" && cause?.code === "shared-memory-limit") {
    effects.push({
      title: "A shared memory limit worked.",
      text: `${cause.message} Raise that limit, or run less under it.`,
    });
  } else if (memory && oomKills && cause?.code !== "out-of-memory") {
    const victim = outcome === "oom-killed" ? "it" : plural(oomKills, "of its processes", "of its processes");
    effects.push({
      title: "The memory limit worked.",
      text: `The program reached ${memory}, and the kernel killed ${victim}. Use less memory, or raise the limit.`,
    });
  }
  if (pids && forksRefused) {
    effects.push({
      title: "The process limit worked.",
      text: `At ${pids} processes and threads, the kernel refused ${plural(forksRefused, "fork")}, which a program sees as "Resource temporarily unavailable".${pools} Start fewer workers, or raise the limit.`,
    });
  }
  if (cpu && throttledMs && throttledMs >= Math.max(NOTICEABLE.throttledMs, NOTICEABLE.shareOfRun * (wallMs ?? 0))) {
    effects.push({
      title: "The CPU limit slowed it down.",
      text: `It wanted more than ${cpu}, so the kernel made it wait: ${formatDuration(throttledMs)}, added up over cores.${forksRefused ? "" : pools} More workers will not make it faster; a higher limit will.`,
    });
  }
  return effects;
}
