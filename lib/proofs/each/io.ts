import { formatDuration, MIB } from "../../contract";
import { CLOCK, failed, missingController, passed, said, stopped, unclear, type Trial } from "../trial";

const [LIMIT_MIB, WRITES] = [2, 3];
const EACH_MS = 1000 / LIMIT_MIB;

const NO_DISK = { code: "no-disk", message: "No disk was found on the host to set a limit on." };
const SLOW = {
  code: "machine-busy",
  message: "The disk was too slow to tell a limit from a queue. Try again when the machine is quieter.",
};

export const io: Trial = {
  load: `Writes ${WRITES} MiB straight to disk, against ${LIMIT_MIB} MiB/s`,
  // Timed a MiB at a time: a stall slows one write, and a limit slows them all.
  code: `${CLOCK}
n=0
while [ $((n += 1)) -le ${WRITES} ]; do
  clock; start=$t
  dd if=/dev/zero of=/etc/limitproof-proof bs=64k count=16 oflag=direct || exit
  clock; echo centiseconds=$((t - start))
done
`,
  shared: { user: null, readOnlyRoot: null },
  limited: () => ({ io: { writeBps: LIMIT_MIB * MIB } }),
  alone: true,
  needsHostKernel: true,
  unavailable: (host) =>
    missingController(host, "io") ?? (host.disks.length === 0 ? { cause: NO_DISK, fix: null } : null),

  observe(execution) {
    const writesMs = said(execution, "centiseconds").map((value) => 10 * Number(value));
    if (writesMs.length !== WRITES) return failed(execution);
    const totalMs = writesMs.reduce((sum, ms) => sum + ms);
    const text = `Took ${totalMs === 0 ? "under 10 ms" : formatDuration(totalMs)}`;
    if (totalMs < 0.5 * WRITES * EACH_MS) return passed(text);
    const slowed = execution.request.limits.io !== null && Math.min(...writesMs) >= 0.6 * EACH_MS;
    return slowed ? stopped(text) : unclear(text, SLOW);
  },
};
