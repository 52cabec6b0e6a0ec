import { getSystemErrorMap } from "node:util";
import { LimitproofError } from "../contract";

/** Does the work, and names the file in a failure of the file system's. */
export async function onFile<T>(name: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw reason === undefined ? error : new LimitproofError("invalid-request", `${name}: ${reason}`);
  }
}
