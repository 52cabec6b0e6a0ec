import {
  formatList,
  type Cause,
  type EngineView,
  type ExecutionSummary,
  type Fix,
  type Host,
  type Profile,
  type ProofRun,
  type Verdict,
} from "../../contract";

/** Whether one engine can enforce the `strict` profile. */
export interface StrictCheck {
  enforceable: boolean;
  /** `diagnosis`: the engine had no image to start a sandbox from, so only its host was read. */
  basis: "sandbox" | "diagnosis";
  image: string | null;
  verdicts: Verdict[];
  cause: Cause | null;
  fix: Fix | null;
}

/** `strict` and `proofRun` are null for an engine that does not answer. Only `--prove` adds `proofRun`. */
export type EngineReport = Omit<EngineView, "idleSandboxes"> & {
  strict: StrictCheck | null;
  proofRun?: ProofRun | null;
};

export interface DoctorReport {
  exitCode: 0 | 1 | 2;
  engines: EngineReport[];
}

/** An execution gets as far as exiting only if every required limit was verified first. */
export function checkFromSandbox(execution: ExecutionSummary): StrictCheck {
  const { outcome, exitCode, verdicts, cause, fix, summary, request } = execution;
  const enforceable = outcome === "exited" && exitCode === 0;
  const why = enforceable
    ? null
    : (cause ?? { code: "sandbox-failed", message: `The test program failed: ${summary}.` });
  return { enforceable, basis: "sandbox", image: request.image, verdicts, cause: why, fix };
}

export function checkFromDiagnosis(hosts: Host[], { limits, required }: Profile): StrictCheck {
  // A sandbox asks for the filter by name, whatever the engine's default is.
  const faults = hosts
    .flatMap((host) => host.controllers)
    .filter(({ status, cause }) => status !== "available" && cause?.code !== "seccomp-off-by-default")
    .filter((controller) => controller.limits.some((name) => required.includes(name) && limits[name] !== null));
  const [first] = faults;
  const lacking = formatList(faults.flatMap((controller) => controller.limits));
  const cause = first?.cause
    ? { code: first.cause.code, message: `It needs ${lacking}. ${first.cause.message}` }
    : null;
  return { enforceable: !first, basis: "diagnosis", image: null, verdicts: [], cause, fix: first?.fix ?? null };
}

/** A silent socket that discovery merely came across counts for nothing. One that code would be sent to does. */
export function reportOn(engines: EngineReport[]): DoctorReport {
  if (!engines.some((engine) => engine.reachable)) return { exitCode: 2, engines };
  const counted = engines.filter(
    ({ reachable, isDefault, origin }) => reachable || isDefault || origin === "flag" || origin === "config",
  );
  return { exitCode: counted.every((engine) => engine.strict?.enforceable) ? 0 : 1, engines };
}
