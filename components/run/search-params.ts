import { createSerializer, parseAsString } from "nuqs";

export const RUN_PARAMS = {
  /** An execution whose request replaces the draft. It leaves the address once it has. */
  from: parseAsString,
  /** The execution whose result is shown. */
  execution: parseAsString,
};

export function runAgainHref(id: string): string {
  return createSerializer(RUN_PARAMS)("/run", { from: id });
}
