import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { SIGN_IN_MS } from "../access/sign-ins";
import type { Site } from "../access/site";
import { KIB, SIGN_IN, type Caller } from "../contract";
import type { ApiEnv } from "./route";
import type { Services } from "./services";

/** Cookies do not tell ports apart, so each instance has its own, and another for each port that tunnels to it. */
function cookieName(http: Context<ApiEnv>, instanceId: string): string {
  return `limitproof-${instanceId.slice(0, 8)}-${new URL(http.req.url).port}`;
}

export function cookieOf(http: Context<ApiEnv>, instanceId: string): string {
  return getCookie(http, cookieName(http, instanceId)) ?? "";
}

/** The token of a sign-in link or of the sign-in form. An empty one asks for the form. */
export async function offeredToken(http: Context<ApiEnv>): Promise<string | undefined> {
  const small = Number(http.req.header("content-length")) <= 4 * KIB;
  if (http.req.method !== "POST") return http.req.query("token")?.trim();
  return (small && new URLSearchParams(await http.req.text()).get("token")?.trim()) || "";
}

/** Sends the browser on to the same address, less the token. Its keys go in the fragment, which reaches no server or log. */
export async function signIn(
  http: Context<ApiEnv>,
  { signIns, instanceId }: Services,
  site: Site,
  { token, caller }: { token: string; caller: Caller },
): Promise<Response> {
  const { cookie, key, fileKey } = await signIns.start(token, caller, cookieOf(http, instanceId));
  const secure = site.isOverTls(http.req.header("host") ?? "", http.req.header("x-forwarded-proto"));
  setCookie(http, cookieName(http, instanceId), cookie, {
    httpOnly: true,
    sameSite: "Lax",
    secure,
    maxAge: SIGN_IN_MS / 1000,
  });
  // A cookie of limitproof 0.1.0 holds the token itself, and the browser would go on sending it to other ports.
  const tokenCookie = `limitproof-${instanceId.slice(0, 8)}`;
  if (getCookie(http, tokenCookie)) deleteCookie(http, tokenCookie);

  const { pathname, searchParams } = new URL(http.req.url);
  searchParams.delete("token");
  searchParams.delete(SIGN_IN.fileKeyParam);
  // Two slashes would name another host.
  const address = pathname.replace(/^\/+/, "/") + (searchParams.size > 0 ? `?${searchParams.toString()}` : "");
  http.header("cache-control", "no-store");
  return http.redirect(`${address}${SIGN_IN.fragment}${key}.${fileKey}`, 303);
}

export async function signOut(http: Context<ApiEnv>, { signIns, instanceId }: Services): Promise<void> {
  await signIns.end(cookieOf(http, instanceId));
  deleteCookie(http, cookieName(http, instanceId));
}
