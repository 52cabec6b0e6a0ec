import type { Execution } from "../../contract";
import { CLOCK, failed, hasOwnKernel, lastNumber, passed, stopped, unclear, type Trial } from "../trial";

/** Low, so that even a busy machine can give the control clearly more. */
const CORES = 0.2;
/** Two seconds can hold two more scheduler periods than their length. Between these two, nothing is claimed. */
const [MOST_WITHIN, LEAST_PAST] = [CORES * 1.3, CORES * 1.75];
const LEAST_THROTTLED_SHARE = 0.1;

const BUSY = {
  code: "machine-busy",
  message: "The machine had too little CPU to spare to tell a limit from a queue. Try again when it is quieter.",
};

/**
 * The lower of the kernel's count and the shell's, since each can only overstate: the kernel's takes in the sandbox's
 * own work before and after the load, and under gVisor the shell's takes in time spent throttled.
 */
function coresUsed(execution: Execution): number | null {
  const { stdout, usage, request, engineFacts } = execution;
  const loadMs = 10 * lastNumber(execution, "centiseconds");
  const times = [...stdout.matchAll(/(\d+)m ?([\d.]+)s/g)].map(([, m, s]) => 1000 * (60 * Number(m) + Number(s)));
  if (!loadMs || times.length !== 4) return null;
  if (usage.cpuMs === null && hasOwnKernel(request.runtime ?? engineFacts?.defaultRuntime)) return null;
  const shellMs = times.reduce((sum, ms) => sum + ms);
  return Math.min(shellMs, usage.cpuMs ?? Infinity) / loadMs;
}

export const cpu: Trial = {
  load: `Two busy loops for 2 s, against ${CORES} cores`,
  code: `${CLOCK}
spin() { while clock && [ $((t - start)) -lt 200 ]; do :; done; }
clock; start=$t
spin & spin & wait
clock; echo centiseconds=$((t - start))
times
`,
  limited: () => ({ cpu: CORES }),
  alone: true,

  observe(execution) {
    const cores = coresUsed(execution);
    if (cores === null) return failed(execution);
    const used = `Used ${Math.round(100 * cores)}% of a core`;
    if (cores >= LEAST_PAST) return passed(used);
    // A starved program is slow too. Only the kernel's count of throttling tells the two apart.
    const { throttledMs, wallMs } = execution.usage;
    const throttled = !!wallMs && (throttledMs ?? 0) >= LEAST_THROTTLED_SHARE * wallMs;
    if (!throttled) return unclear(`${used}, with no throttling seen`, BUSY);
    return cores <= MOST_WITHIN ? stopped(`${used}, throttled`) : unclear(`${used}, throttled`);
  },
};
