import { MIB } from "../../contract";
import { failed, lastNumber, passed, stopped, type Trial } from "../trial";

const [UNDER_MIB, LIMIT_MIB, OVER_MIB] = [3, 4, 5];

export const tmpfs: Trial = {
  load: `Writes ${UNDER_MIB} MiB to /tmp and then ${OVER_MIB}, against ${LIMIT_MIB} MiB`,
  // Through cat, since BusyBox's head does not say why a write failed.
  code: `for mib in ${UNDER_MIB} ${OVER_MIB}; do
  head -c $((mib * ${MIB})) /dev/zero | cat >/tmp/fill && echo wrote=$mib
done
: >/tmp/fill
`,
  limited: () => ({ tmpfs: LIMIT_MIB * MIB }),

  observe(execution) {
    const wrote = lastNumber(execution, "wrote");
    if (wrote === OVER_MIB) return passed(`Wrote all ${wrote} MiB`);
    const full = wrote === UNDER_MIB && execution.stderr.includes("No space left");
    return full ? stopped(`No space left for ${OVER_MIB} MiB`) : failed(execution);
  },
};
