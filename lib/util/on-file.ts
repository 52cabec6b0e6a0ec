import { getSystemErrorMap } from "node:util";
import { LimitproofError } from "../contract";

/** Such as "permission denied". Undefined for an error that is not the system's. */
export function systemReason(error: unknown): string | undefined {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
}

/** Does the work, and names the file in a failure of the file system's. */
export async function onFile<T>(name: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const reason = systemReason(error);
    throw reason === undefined ? error : new LimitproofError("invalid-request", `${name}: ${reason}`);
  }
}
