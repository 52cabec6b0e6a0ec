import { fix, type Cause, type Fix } from "../contract";

const FROM_INSIDE = fix('Press "Verify from inside", or run limitproof on the engine\'s own host.');

/** Why the kernel's evidence cannot be had, and what would get it. */
const REASONS = {
  "ended-early": { message: "It ended before it could be read.", fix: null },
  "not-started": { message: "The sandbox could not be started, so there was nothing to read.", fix: null },
  "other-host": { message: "Its kernel files cannot be read from where limitproof runs.", fix: FROM_INSIDE },
  "other-runtime": { message: "The host's kernel does not see the program's own process and files.", fix: FROM_INSIDE },
  "evidence-lost": { message: "Its kernel files could be read earlier, but no longer.", fix: null },
  unreadable: { message: "The kernel's files do not show it.", fix: null },
} satisfies Record<string, { message: string; fix: Fix | null }>;

export type Unavailable = keyof typeof REASONS;

export function explainUnavailable(raw: string | undefined): { cause: Cause; fix: Fix | null } {
  const code = raw !== undefined && Object.hasOwn(REASONS, raw) ? (raw as Unavailable) : "unreadable";
  return { cause: { code, message: REASONS[code].message }, fix: REASONS[code].fix };
}
