/** Changes the address in place, with no request. `useSearchParams` follows. Null or "" removes a parameter. */
export function setUrlParams(changes: Record<string, string | null | undefined>): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  if (url.href !== location.href) history.replaceState(null, "", url);
}
