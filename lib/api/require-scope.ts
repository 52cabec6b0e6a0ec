import { hasScope, LimitproofError, type Caller, type Scope } from "../contract";

export function requireScope(caller: Caller, scope: Scope): void {
  if (hasScope(caller, scope)) return;
  throw new LimitproofError(
    "forbidden",
    `This needs a token with the ${scope} scope, and this one has ${caller.scope}`,
  );
}
