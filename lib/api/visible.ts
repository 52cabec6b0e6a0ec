import { canSee, LimitproofError, visibleOwner, type Caller, type ExecutionSummary } from "../contract";
import type { Store } from "../store/store";

/** Another caller's execution reads as absent, so that its id gives nothing away. */
export function visible<T extends Pick<ExecutionSummary, "caller">>(execution: T | null, caller: Caller): T {
  if (execution && canSee(caller, execution.caller)) return execution;
  const why = visibleOwner(caller) === undefined ? "" : "this token sees only those that it ran, or ";
  throw new LimitproofError("not-found", `There is no such execution; ${why}it may have been pruned`);
}

export async function visibleArtifact(
  { executions }: Store,
  id: string,
  path: string,
  caller: Caller,
): Promise<Uint8Array<ArrayBuffer>> {
  const content = await executions.artifact(visible(await executions.summary(id), caller).id, path);
  if (content) return content;
  throw new LimitproofError("not-found", "The execution has no such artifact; its `artifacts` lists them");
}
