import type { Limit } from "../limit";
import { procStatus, toggled, underGvisor } from "../readings";

export const seccomp: Limit<"seccomp"> = {
  controller: "seccomp",
  perProcess: true,
  reads: { proc: ["status"] },

  effective(evidence) {
    const mode = procStatus(evidence, "Seccomp");
    // A filter that the engine did not install was inherited or self-imposed, and says nothing of what it blocks.
    return toggled(mode === null ? null : mode === "2" && evidence.record.limit("seccomp").kind === "value");
  },

  holds: () => true,
  means: () => "The kernel filters its system calls.",
  permits: () => "No filter is in force: it may make any system call.",

  review: (evidence) =>
    underGvisor(evidence)
      ? { kind: "not-applicable", text: "gVisor answers system calls itself, so they do not reach the host's kernel." }
      : null,
};
