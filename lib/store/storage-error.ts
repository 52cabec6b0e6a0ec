import { LimitproofError, messageOf } from "../contract";

export function storageFull(): LimitproofError {
  const message =
    "The data folder's disk is full or failing, so nothing new can be stored. Free some space and try again.";
  return new LimitproofError("storage-full", message);
}

export function isStorageFailure(error: unknown): boolean {
  if (error instanceof LimitproofError) return error.code === "storage-full";
  return /SQLITE_FULL|SQLITE_IOERR|disk is full|disk I\/O error|^ENOSPC|^EDQUOT/.test(messageOf(error));
}

/** Names a full disk for what it is. Any other failure comes back unchanged. */
export function storageError(error: unknown): unknown {
  return isStorageFailure(error) && !(error instanceof LimitproofError) ? storageFull() : error;
}
