import { MIB, type Execution, type LimitName } from "../../contract";
import { failed, lastNumber, passed, stopped, unclear, type Trial } from "../trial";

const [LIMIT_MIB, LOAD_MIB] = [32, 64];

const SWAPPED = {
  code: "swapped-out",
  message: "This engine does not bound swap, so the load may have been moved there instead of being killed.",
};

const isEnforced = ({ verdicts }: Execution, name: LimitName): boolean =>
  verdicts.some(({ limit, status }) => limit === name && status === "enforced");

export const memory: Trial = {
  load: `Holds ${LOAD_MIB} MiB, against ${LIMIT_MIB} MiB`,
  code: `mib=x
for _ in 1 2 3 4 5 6 7 8 9 10; do mib=$mib$mib$mib$mib; done
held=0
while [ $held -lt ${LOAD_MIB} ]; do
  eval "keep$held=\\$mib"
  held=$((held + 1))
  echo held=$held
done
`,
  limited: () => ({ memory: LIMIT_MIB * MIB, swap: 0 }),

  observe(execution) {
    const held = lastNumber(execution, "held");
    const killed = execution.outcome === "oom-killed";
    if (killed && held > 0 && held <= LIMIT_MIB) return stopped(`Killed for memory at ${held} MiB`);
    if (held < LOAD_MIB) return failed(execution);
    const text = `Held all ${held} MiB`;
    return isEnforced(execution, "memory") && !isEnforced(execution, "swap") ? unclear(text, SWAPPED) : passed(text);
  },
};
