import { createSerializer, parseAsNativeArrayOf, parseAsString, useQueryStates } from "nuqs";
import { useCallback, useMemo } from "react";
import { historyFilterSchema, type HistoryFilter } from "@/lib/contract";

export type ParamName = keyof HistoryFilter | "groupBy";
export type HistoryParams = Record<ParamName, string[]>;
/** Null or "" removes a parameter. */
export type ParamChanges = Partial<Record<ParamName, string | number | boolean | string[] | null>>;

const FILTER_NAMES = historyFilterSchema.keyof().options;
/** Lists of plain text: a bad or repeated value must be an error from the server, never a filter that is dropped. */
const PARSERS = Object.fromEntries(
  [...FILTER_NAMES, "groupBy"].map((name) => [name, parseAsNativeArrayOf(parseAsString)]),
) as Record<ParamName, ReturnType<typeof parseAsNativeArrayOf<string>>>;
/** Spaces can be part of what these look for. */
const UNTRIMMED: ParamName[] = ["q", "label"];

export const NO_FILTERS: ParamChanges = Object.fromEntries(FILTER_NAMES.map((name) => [name, null]));

function asLists(changes: ParamChanges): Partial<HistoryParams> {
  return Object.fromEntries(
    Object.entries(changes).map(([name, value]) => [name, [value ?? []].flat().map(String).filter(Boolean)]),
  );
}

export function historyHref(filter: ParamChanges): string {
  return createSerializer(PARSERS)("/history", asLists(filter));
}

/** The screen searches output as well as code, unless it is told otherwise. */
export function filterOf(params: HistoryParams): HistoryFilter {
  const entries = FILTER_NAMES.flatMap((name) => {
    const values = params[name]
      .filter((text) => text.trim())
      .map((text) => (UNTRIMMED.includes(name) ? text : text.trim()));
    return values.length === 0 ? [] : [[name, values.length === 1 ? values[0] : values]];
  });
  const { searchIn = "all", ...filter } = Object.fromEntries(entries) as HistoryFilter;
  return filter.q ? { ...filter, searchIn } : filter;
}

export interface ParamSetters {
  /** For typing, which leaves no trail for Back. */
  replace: (changes: ParamChanges) => void;
  /** For a click, which Back undoes. A label is added to those that are there. */
  narrow: (changes: ParamChanges) => void;
}

export function useHistoryParams(): [HistoryParams, ParamSetters] {
  const [params, setParams] = useQueryStates(PARSERS);
  const replace = useCallback((changes: ParamChanges) => void setParams(asLists(changes)), [setParams]);
  const narrow = useCallback(
    (changes: ParamChanges) => {
      const { label = [], ...rest } = asLists(changes);
      void setParams((before) => ({ ...rest, label: [...new Set([...before.label, ...label])] }), { history: "push" });
    },
    [setParams],
  );
  return [params, useMemo(() => ({ replace, narrow }), [replace, narrow])];
}
