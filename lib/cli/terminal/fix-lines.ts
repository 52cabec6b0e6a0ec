import type { Fix } from "../../contract";

export function fixLines(fix: Fix | null): string[] {
  if (!fix) return [];
  // Commands are not indented, so that a here-document still ends when they are pasted.
  return [fix.summary, ...(fix.warning ? [fix.warning] : []), ...fix.commands];
}
