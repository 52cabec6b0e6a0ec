import type { Cause, Controller, Fix, HOST_CAUSES } from "../../contract";

export interface Fault {
  status: Exclude<Controller["status"], "available">;
  cause: Cause;
  fix: Fix;
}

export function fault(
  code: (typeof HOST_CAUSES)[number],
  message: string,
  fix: Fix,
  status: Fault["status"] = "missing",
): Fault {
  return { status, cause: { code, message }, fix };
}
