import { draftSchema, type Draft } from "./draft";

const KEY = "limitproof.draft";

/** The draft as this tab last had it, so that a look at another screen loses nothing. */
export function loadDraft(): Draft {
  try {
    return draftSchema.parse(JSON.parse(sessionStorage.getItem(KEY) ?? "{}"));
  } catch {
    return draftSchema.parse({});
  }
}

/** Variables may hold secrets, and a waiver should be given afresh, so neither is kept. */
export function saveDraft({ env, allowUnenforced, ...kept }: Draft): void {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(kept));
  } catch {
    // Storage is full or forbidden. The draft is still on the screen.
  }
}
