import { z } from "zod";

export const scopeSchema = z.enum(["read", "run", "admin"]);
export type Scope = z.infer<typeof scopeSchema>;

export const callerSchema = z.object({ name: z.string(), scope: scopeSchema }).meta({ id: "Caller" });
export type Caller = z.infer<typeof callerSchema>;

export function hasScope(caller: Caller, needed: Scope): boolean {
  return scopeSchema.options.indexOf(caller.scope) >= scopeSchema.options.indexOf(needed);
}

/** A `run` token sees only its own work; `read` and `admin` see everyone's. */
export function visibleOwner(caller: Caller): string | undefined {
  return caller.scope === "run" ? caller.name : undefined;
}

export function canSee(caller: Caller, owner: string | null): boolean {
  return visibleOwner(caller) === undefined || owner === caller.name;
}
