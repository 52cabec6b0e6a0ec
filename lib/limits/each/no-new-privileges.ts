import type { Limit } from "../limit";
import { procStatus, toggled, underGvisor } from "../readings";

export const noNewPrivileges: Limit<"noNewPrivileges"> = {
  perProcess: "needs-record",
  reads: { proc: ["status"] },

  effective(evidence) {
    const bit = procStatus(evidence, "NoNewPrivs");
    return toggled(bit === "1" ? true : bit === "0" ? false : null);
  },

  holds: () => true,
  means: () => "No setuid program can raise its privileges.",
  permits: () => "A setuid program in its image can make it root.",

  review: (evidence, _ask, effective) =>
    effective.kind === "unknown" && underGvisor(evidence)
      ? {
          kind: "not-applicable",
          text: "gVisor does not report this flag; its own kernel decides what a program may gain.",
        }
      : null,
};
