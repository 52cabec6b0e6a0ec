import { canSee, LimitproofError, type Caller, type ExecutionSummary } from "../contract";

/** Another caller's execution reads as absent, so that its id gives nothing away. */
export function visible<T extends Pick<ExecutionSummary, "caller">>(execution: T | null, caller: Caller): T {
  if (execution && canSee(caller, execution.caller)) return execution;
  throw new LimitproofError("not-found", "There is no such execution; it may have been pruned");
}
