import { createContext, use } from "react";
import type { Session } from "@/lib/client";
import { hasScope, type Scope } from "@/lib/contract";

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error("useSession needs the Shell above it");
  return session;
}

/** Whether to show a control. The server checks again. */
export function useCan(scope: Scope): boolean {
  return hasScope(useSession().caller, scope);
}
