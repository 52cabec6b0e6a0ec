/** A copy with no control character in any string. An engine's words, and so a remote host's, must not drive the terminal. */
export function defused<T>(data: T): T {
  return JSON.parse(JSON.stringify(data), (_key, value: unknown) =>
    typeof value === "string" ? value.replace(/\p{Cc}+/gu, " ") : value,
  ) as T;
}
