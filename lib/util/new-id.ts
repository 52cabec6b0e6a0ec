import { randomBytes } from "node:crypto";

/** Sorts by time, which keeps index writes together, and cannot be guessed. */
export function newId(): string {
  return Date.now().toString(36).padStart(9, "0") + randomBytes(7).toString("hex");
}
