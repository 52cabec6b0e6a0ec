import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { ExecutionEvent, ExecutionSummary, ExportedExecution, HistoryFilter, Page } from "../contract";
import type { Store } from "../store/store";
import { VERSION } from "../util/version";
import type { ExportSigner } from "./signature";

const PAGE = { executions: 200, events: 2000 };
export const EXPORTED_SAMPLES = 1000;

/** The executions that an export is of. `owner`, when given, hides those of every other caller. */
export interface Selection {
  store: Pick<Store, "executions" | "history">;
  filter: HistoryFilter;
  owner: string | undefined;
  signer: ExportSigner;
}

async function* everyItem<T>(read: (cursor?: string) => Promise<Page<T>>): AsyncGenerator<T> {
  let cursor: string | undefined;
  do {
    // SQLite answers without ever leaving the event loop, which would starve every live gauge.
    await yieldToOthers();
    const page = await read(cursor);
    yield* page.items;
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
}

/** Newest first. What is created after the first page is left out. */
export function summariesOf({ store, filter, owner }: Selection): AsyncGenerator<ExecutionSummary> {
  return everyItem((cursor) => store.history.list({ ...filter, limit: PAGE.executions, cursor }, owner));
}

/** All that is stored of one execution. Null if retention has just removed it. */
export async function readExported({ executions }: Selection["store"], id: string): Promise<ExportedExecution | null> {
  const execution = await executions.get(id);
  const events: ExecutionEvent[] = [];
  for await (const event of everyItem((cursor) => executions.events(id, { cursor, limit: PAGE.events }))) {
    events.push(event);
  }
  const { items: samples } = await executions.thinnedSamples(id, EXPORTED_SAMPLES);
  // Asked last, so that an execution is never given without the events that were removed with it.
  if (!execution || !(await executions.summary(id))) return null;
  return { ...execution, events, samples, exportedBy: VERSION };
}
