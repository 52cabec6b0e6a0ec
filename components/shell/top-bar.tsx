import clsx from "clsx";
import { LogOut, SunMoon } from "lucide-react";
import Image from "next/image";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { api } from "@/components/data/api";
import { forgetKeys } from "@/components/data/sign-in";
import { useAction } from "@/components/data/use-action";
import { forgetDesk } from "@/components/run/saved-draft";
import { ApiError, type Session } from "@/lib/client";
import { hasScope, type Scope } from "@/lib/contract";
import { Banner } from "./banner";
import { toggleTheme } from "./theme";

const SCREENS: { href: string; name: string; scope: Scope }[] = [
  { href: "/", name: "Sandboxes", scope: "read" },
  { href: "/run", name: "Run", scope: "run" },
  { href: "/workspaces", name: "Workspaces", scope: "read" },
  { href: "/history", name: "History", scope: "read" },
  { href: "/compare", name: "Compare", scope: "read" },
  { href: "/host", name: "Host", scope: "read" },
  { href: "/settings", name: "Settings", scope: "admin" },
];

async function endSignIn(): Promise<void> {
  await api.signOut().catch((error: unknown) => {
    if (!(error instanceof ApiError && error.status === 401)) throw error;
  });
  await forgetDesk();
  forgetKeys();
  location.reload();
}

export function TopBar({ session }: { session: Session | undefined }): ReactNode {
  const path = usePathname()
    ?.replace(/^\/services\b.*/, "/")
    .replace(/^\/repls\b.*/, "/history");
  const signOut = useAction(endSignIn);
  const screens = SCREENS.filter(({ scope }) => session && hasScope(session.caller, scope));
  return (
    <>
      <header className="border-b bg-card">
        <div className="mx-auto flex max-w-7xl flex-wrap items-center gap-x-6 px-4 sm:px-6">
          <Link href="/" className="flex h-12 items-center gap-2 text-base font-semibold tracking-tight lg:h-14">
            <Image src="/icon.svg" alt="" width={22} height={22} unoptimized />
            limitproof
          </Link>
          <nav
            aria-label="Screens"
            className="-mb-px grid grid-cols-4 gap-x-1 max-lg:order-last max-lg:w-full sm:flex sm:h-11 lg:h-14"
          >
            {screens.map(({ href, name }) => (
              <Link
                key={href}
                href={href}
                aria-current={href === path ? "page" : undefined}
                className={clsx(
                  "tap flex shrink-0 items-center justify-center border-b-2 px-1 font-medium -outline-offset-2 max-sm:text-[13px] sm:px-2.5",
                  href === path ? "border-ink" : "border-transparent text-muted hover:text-ink",
                )}
              >
                {name}
              </Link>
            ))}
          </nav>
          <div className="-mr-2 ml-auto flex items-center">
            {session && (
              <span className="mr-2 max-w-32 truncate text-xs text-muted" title={`Scope: ${session.caller.scope}`}>
                {session.caller.name}
              </span>
            )}
            <Button variant="ghost" icon={SunMoon} aria-label="Switch between light and dark" onClick={toggleTheme} />
            {/* The sign-in of someone who came through an authenticating proxy is that proxy's to end. */}
            {!session?.caller.name.startsWith("user:") && (
              <Button
                variant="ghost"
                icon={LogOut}
                aria-label="Sign out"
                busy={signOut.pending}
                onClick={() => signOut.run()}
              />
            )}
          </div>
        </div>
      </header>
      {signOut.error && (
        <Banner icon={LogOut}>
          <p>
            <span className="font-semibold">You are still signed in.</span> {signOut.error.message}
          </p>
        </Banner>
      )}
    </>
  );
}
