import { z } from "zod";

/** Narrowest first: each may do what those before it may. */
export const scopeSchema = z.enum(["metrics", "read", "run", "admin"]);
export type Scope = z.infer<typeof scopeSchema>;

export const callerSchema = z.object({ name: z.string(), scope: scopeSchema }).meta({ id: "Caller" });
export type Caller = z.infer<typeof callerSchema>;

/** The name of the server's own token. */
export const ADMIN_NAME = "admin";

/** Starts the name of whoever signed in through the trusted proxy. No token's name has a colon, so the two never meet. */
export const PROXY_USER_PREFIX = "user:";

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

/** The names under which a signed-in browser gets, keeps and sends its keys. */
export const SIGN_IN = {
  fragment: "#sign-in=",
  storage: "limitproof.sign-in",
  keyHeader: "limitproof-key",
  fileKeyParam: "fileKey",
} as const;

/** Moves the keys of a new sign-in from the address into the origin's storage. It must run before a page asks for data. */
export const KEEP_KEYS_SCRIPT = `if(location.hash.startsWith("${SIGN_IN.fragment}")){localStorage.setItem("${SIGN_IN.storage}",location.hash.slice(${SIGN_IN.fragment.length}));history.replaceState(null,"",location.pathname+location.search)}`;
