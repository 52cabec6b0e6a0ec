import type { Limit } from "../limit";
import { procStatus, securityOption, toggled, underGvisor, UNKNOWN } from "../readings";

export const noNewPrivileges: Limit<"noNewPrivileges"> = {
  flag: () => "--security-opt no-new-privileges",
  settings: () => ({ HostConfig: { SecurityOpt: ["no-new-privileges"] } }),
  perProcess: "needs-record",
  setByEngine: (evidence) =>
    evidence.text("engine/noNewPrivileges") === "true" && securityOption(evidence, "no-new-privileges") === undefined,
  reads: { inspect: ["HostConfig.SecurityOpt", "HostConfig.Runtime"], proc: ["status"] },

  recorded(evidence) {
    if (evidence.inspect("HostConfig.SecurityOpt") === undefined) return UNKNOWN;
    // The option takes any of Go's spellings of a boolean, so its presence is not enough.
    return toggled(/^(1|t|true)$/i.test(securityOption(evidence, "no-new-privileges") ?? ""));
  },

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
