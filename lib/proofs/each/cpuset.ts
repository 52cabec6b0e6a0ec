import { plural } from "../../contract";
import { CLOCK, failed, missingController, passed, said, stopped, unclear, type Trial } from "../trial";

const ONE_CPU = { code: "one-cpu", message: "The host has one CPU, so pinning changes nothing." };
const NOT_SPREAD = {
  code: "machine-busy",
  message: "The scheduler kept every loop on one CPU by itself. Try again when the machine is quieter.",
};

export const cpuset: Trial = {
  load: "Eight busy loops for 1 s, against one CPU",
  // Field 39 of a process's stat is the CPU that it is on.
  code: `${CLOCK}
spin() {
  while clock && [ $((t - start)) -lt 100 ]; do
    read -r stat </proc/self/stat; set -- $stat
    [ "\${39}" = "$last" ] || echo cpu=\${39}
    last=\${39}
  done
}
while read -r name value; do [ "$name" != Cpus_allowed_list: ] || echo allowed=$value; done </proc/self/status
clock; start=$t
for _ in 1 2 3 4 5 6 7 8; do spin & done
wait
`,
  // CPU 0 may not be among those that the engine can give.
  limited: (control) => ({ cpuset: /^\d+/.exec(said(control, "allowed")[0] ?? "")?.[0] ?? "0" }),
  alone: true,
  needsHostKernel: true,
  unavailable: (host) => missingController(host, "cpuset") ?? (host.cpus < 2 ? { cause: ONE_CPU, fix: null } : null),

  observe(execution) {
    const seen = [...new Set(said(execution, "cpu"))];
    const pinned = execution.request.limits.cpuset;
    if (seen.length === 0) return failed(execution);
    if (seen.length > 1) return passed(`Ran on ${plural(seen.length, "CPU")}`);
    const text = `Ran only on CPU ${seen[0]}`;
    if (pinned !== null && seen[0] !== pinned) return passed(text);
    return said(execution, "allowed")[0] === pinned ? stopped(text) : unclear(text, NOT_SPREAD);
  },
};
