/** Changes the address in place, with no request. `useSearchParams` follows. Null or "" removes a parameter. */
export function setUrlParams(changes: Record<string, string | string[] | null | undefined>): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    const values = [value ?? []].flat().filter(Boolean);
    if (values.length === 1) url.searchParams.set(name, values.join());
    else {
      url.searchParams.delete(name);
      for (const each of values) url.searchParams.append(name, each);
    }
  }
  if (url.href !== location.href) history.replaceState(null, "", url);
}
