import { LimitproofError, messageOf } from "../contract";

/** Names a full disk for what it is. Any other failure comes back unchanged. */
export function storageError(error: unknown): unknown {
  if (!/SQLITE_FULL|SQLITE_IOERR|disk is full|disk I\/O error/.test(messageOf(error))) return error;
  const message =
    "The data folder's disk is full or failing, so nothing new can be stored. Free some space and try again.";
  return new LimitproofError("storage-full", message);
}
