import { parseAsString, useQueryStates, type UseQueryStatesReturn } from "nuqs";

const COMPARE_PARAMS = { a: parseAsString, b: parseAsString, engine: parseAsString, recorded: parseAsString };

export function useCompareParams(): UseQueryStatesReturn<typeof COMPARE_PARAMS> {
  return useQueryStates(COMPARE_PARAMS);
}
