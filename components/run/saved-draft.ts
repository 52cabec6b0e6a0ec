import { z } from "zod";
import { BLANK_DRAFT, draftSchema, isUntyped, namesIn, withLacking, type Draft } from "./draft";
import { clearShelf, shelvedFiles, shelveFiles } from "./file-shelf";

const KEY = "limitproof.draft";

/** What the Run screen has, which outlasts a visit to another screen. */
export interface Desk {
  draft: Draft;
  /** What an example or an earlier run took the place of. */
  replaced: Draft | null;
  /** The latest run. */
  executionId: string | null;
  /** The steps that were sent to the REPL, oldest first. */
  cells: string[];
}

/** Replaces the draft, and keeps the old one for Undo if someone's work is lost with it. */
export function withDraft(desk: Desk, draft: Draft): Desk {
  const { code, stdin, env, labels, files } = desk.draft;
  const lost = [
    !isUntyped(code) && code !== draft.code,
    stdin !== "" && stdin !== draft.stdin,
    env !== "" && env !== draft.env,
    labels !== "" && labels !== draft.labels,
    files.some(({ base64 }) => !draft.files.some((file) => file.base64 === base64)),
  ];
  return { ...desk, draft, replaced: lost.includes(true) ? desk.draft : desk.replaced };
}

const storedSchema = z.object({
  owner: z.string(),
  shelfId: z.string(),
  draft: draftSchema,
  replaced: draftSchema.nullable(),
  executionId: z.string().nullable(),
  cells: z.array(z.string()),
});

/** Variables may hold secrets, so their values are kept here alone, and a reload forgets them. */
let inMemory: { owner: string; shelfId: string; desk: Desk } | null = null;

/** Only the names of variables and files are stored with it, and a waiver should be given afresh. */
function storable(draft: Draft): Draft {
  const lacking = {
    env: [...new Set([...draft.lacking.env, ...namesIn(draft.env)])],
    files: [...new Set([...draft.lacking.files, ...draft.files.map(({ path }) => path)])],
  };
  return { ...draft, lacking, env: "", files: [], allowUnenforced: [] };
}

function stored(owner: string): z.infer<typeof storedSchema> | null {
  try {
    const found = storedSchema.parse(JSON.parse(sessionStorage.getItem(KEY) ?? ""));
    return found.owner === owner ? found : null;
  } catch {
    return null;
  }
}

/** The desk as this caller last had it in this tab. */
export async function loadDesk(owner: string): Promise<Desk> {
  if (inMemory?.owner === owner) return inMemory.desk;
  const found = stored(owner);
  if (!found) return { draft: BLANK_DRAFT, replaced: null, executionId: null, cells: [] };
  const { draft, replaced, executionId, cells, shelfId } = found;
  const files = draft.lacking.files.length > 0 ? await shelvedFiles(owner, shelfId) : [];
  return { draft: withLacking({ ...draft, files }), replaced, executionId, cells };
}

export function saveDesk(owner: string, desk: Desk): void {
  const { draft, replaced } = desk;
  const sameFiles = inMemory?.owner === owner && inMemory.desk.draft.files === draft.files;
  const shelfId =
    sameFiles && inMemory ? inMemory.shelfId : `draft ${crypto.getRandomValues(new Uint32Array(2)).join()}`;
  if (!sameFiles) void shelveFiles(owner, shelfId, draft.files);
  inMemory = { owner, shelfId, desk };
  try {
    const kept = { ...desk, owner, shelfId, draft: storable(draft), replaced: replaced && storable(replaced) };
    sessionStorage.setItem(KEY, JSON.stringify(kept));
  } catch {
    // Storage is full or forbidden. An older draft must not come back in place of this one.
    sessionStorage.removeItem(KEY);
  }
}

/** As a reload does. */
export function dropDeskFromMemory(): void {
  inMemory = null;
}

export function forgetDesk(): Promise<void> {
  dropDeskFromMemory();
  sessionStorage.removeItem(KEY);
  return clearShelf();
}
