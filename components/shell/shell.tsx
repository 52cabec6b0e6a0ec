"use client";

import { QueryClientProvider, useQuery } from "@tanstack/react-query";
import { useEffect, type ReactNode } from "react";
import { ErrorNotice } from "@/components/controls/notice";
import { api, queryClient } from "@/components/data/api";
import { useLive } from "@/components/data/live";
import { SessionContext } from "@/components/data/session";
import { goToSignIn, reloadWithOtherTabs } from "@/components/data/sign-in";
import { ApiError } from "@/lib/client";
import { ConnectionBanner } from "./connection-banner";
import { keepFocusInPlace } from "./keep-focus";
import { StorageBanner } from "./storage-banner";
import { TopBar } from "./top-bar";

/** Holds the stream open between screens, and on those that read nothing from it, so that each notices a sign-out. */
function KeepLive(): ReactNode {
  return useLive(() => null);
}

/** Screens render only once the caller is known, so only in the browser: they may read its storage and time zone. */
export function Shell({ children }: { children: ReactNode }): ReactNode {
  const { data: session, error } = useQuery(
    {
      queryKey: ["session"],
      queryFn: ({ signal }) => api.getSession({ signal }),
      refetchInterval: ({ state }) => !state.data && 3000,
    },
    queryClient,
  );
  const lacksKey = !session && error instanceof ApiError && error.status === 401;
  useEffect(() => (lacksKey ? goToSignIn() : reloadWithOtherTabs()), [lacksKey]);
  useEffect(() => keepFocusInPlace(), []);
  return (
    <QueryClientProvider client={queryClient}>
      <div className="flex min-h-dvh flex-col">
        <a href="#main" className="link z-50 bg-card not-focus:sr-only focus:absolute focus:p-4">
          Skip to content
        </a>
        <TopBar session={session} />
        <ConnectionBanner />
        <StorageBanner />
        <main id="main" className="mx-auto flex w-full max-w-7xl flex-1 flex-col gap-4 px-4 py-6 sm:px-6">
          {session ? (
            <SessionContext value={session}>
              <KeepLive />
              {children}
            </SessionContext>
          ) : (
            <ErrorNotice title="The dashboard could not load" error={error} />
          )}
        </main>
        <footer className="mx-auto flex w-full max-w-7xl flex-wrap justify-between gap-x-6 px-4 pb-5 text-xs text-muted sm:px-6">
          <p>Limits contain resources. They do not make code safe.</p>
          {session && <p>limitproof {session.version}</p>}
        </footer>
      </div>
    </QueryClientProvider>
  );
}
