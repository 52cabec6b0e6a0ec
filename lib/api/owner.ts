import { z } from "zod";
import { canSee, hasScope, LimitproofError, type Caller } from "../contract";

export const ownerQuery = {
  caller: z.string().min(1).max(400).optional().describe("The token that it belongs to, if that is another"),
};

/** The token whose workspace or REPL a request means. Only an admin may change another's. */
export function ownerOf(
  caller: Caller,
  { caller: owner = caller.name }: { caller?: string },
  use: "read" | "change",
): string {
  if (use === "read" ? canSee(caller, owner) : owner === caller.name || hasScope(caller, "admin")) return owner;
  throw new LimitproofError("forbidden", `caller: this token may not ${use} what belongs to another; leave it out`);
}
