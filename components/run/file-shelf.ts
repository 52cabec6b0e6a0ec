import type { Attachment } from "./attachments";

// The server keeps only the names of the files that a run was sent, so the browser keeps the latest few sets.

const DATABASE = "limitproof.files";
const STORE = "sets";
const MOST_SETS = 10;

interface FileSet {
  /** An execution's id, or a draft's. */
  id: string;
  owner: string;
  at: number;
  files: Attachment[];
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error ?? new Error("The browser's storage failed"));
  });
}

/** Gives undefined where storage is full or forbidden. The form then names the files to attach again. */
async function withStore<T>(act: (store: IDBObjectStore) => Promise<T>): Promise<T | undefined> {
  try {
    const opening = indexedDB.open(DATABASE);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "id" }).createIndex("at", "at");
    const database = await resultOf(opening);
    return await act(database.transaction(STORE, "readwrite").objectStore(STORE)).finally(() => database.close());
  } catch {
    return undefined;
  }
}

export async function shelveFiles(owner: string, id: string, files: Attachment[]): Promise<void> {
  if (files.length === 0) return;
  await withStore(async (store) => {
    store.put({ id, owner, at: Date.now(), files } satisfies FileSet);
    for (const old of (await resultOf(store.index("at").getAllKeys())).slice(0, -MOST_SETS)) store.delete(old);
  });
}

export async function shelvedFiles(owner: string, id: string): Promise<Attachment[]> {
  const set = await withStore((store) =>
    resultOf<FileSet | undefined>(store.get(id) as IDBRequest<FileSet | undefined>),
  );
  return set?.owner === owner ? set.files : [];
}

export async function clearShelf(): Promise<void> {
  await withStore((store) => resultOf(store.clear()));
}
