/** JSON with sorted keys and no spaces, so that equal values give equal bytes however they were laid out. */
export function canonicalJson(value: unknown): Buffer {
  const sorted = (_key: string, field: unknown): unknown =>
    typeof field === "object" && field !== null && !Array.isArray(field)
      ? Object.fromEntries(Object.entries(field).sort(([a], [b]) => (a < b ? -1 : 1)))
      : field;
  return Buffer.from(JSON.stringify(value, sorted));
}
